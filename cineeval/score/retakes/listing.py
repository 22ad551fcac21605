"""Retakes and remarks side by side, and what could not be checked."""

from dataclasses import dataclass, field

from cineeval.score.result import Retake


@dataclass
class RetakeList:
    retakes: list[Retake] = field(default_factory=list)
    remarks: list[Retake] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)

    def add(self, retake: Retake, *, is_plain: bool) -> None:
        (self.retakes if is_plain else self.remarks).append(retake)

    def in_order(self) -> "RetakeList":
        """Worst first, and nothing twice."""
        said: set[object] = set()
        ordered = RetakeList(unchecked=list(dict.fromkeys(self.unchecked)))
        for listed, is_plain in (self.retakes, True), (self.remarks, False):
            for each in sorted(listed, key=lambda each: (-each.severity, each.start_time)):
                if (words := (each.span, each.asked, each.found)) not in said:
                    said.add(words)
                    ordered.add(each, is_plain=is_plain)
        return ordered
