"""Which stills the pass keeps, so that a judge or a page seldom needs a second decoding."""

from cineeval.media.planes import Frame, size_bytes_of
from cineeval.media.stills import StillFormat


class StillKeeper:
    """Holds frames as they were decoded while `hold_bytes` lasts, and encodes them after that."""

    def __init__(self, still_format: StillFormat | None, hold_bytes: int) -> None:
        self._format, self._room_bytes = still_format, hold_bytes
        self.start_part()

    def start_part(self) -> None:
        self.kept: set[int] = set()  # the same whether or not stills were asked for
        self.stills: dict[int, bytes] = {}
        self.held: dict[int, Frame] = {}
        self._recent: list[Frame] = []  # the last two
        self._was_sudden = False

    def offer(self, number: int, frame: Frame, *, is_sudden: bool, is_due: bool) -> None:
        """Called for each frame in order. `is_sudden` says that the step into it was."""
        if is_sudden:
            self._keep(number - 1, self._recent[-1])
            # The step may be a jump, which is shown by two frames on each side.
            if len(self._recent) > 1:
                self._hold(number - 2, self._recent[-2])
        elif self._was_sudden:
            self._hold(number, frame)
        if is_sudden or is_due:
            self._keep(number, frame)
        self._recent, self._was_sudden = [*self._recent[-1:], frame], is_sudden

    def end_part(self, last_number: int) -> None:
        self._keep(last_number, self._recent[-1])
        self._recent = []

    def _hold(self, number: int, frame: Frame) -> bool:
        if number not in self.held and self._room_bytes >= (size_bytes := size_bytes_of(frame)):
            self._room_bytes -= size_bytes
            self.held[number] = frame
        return number in self.held

    def _keep(self, number: int, frame: Frame) -> None:
        if self._format and number not in self.kept and not self._hold(number, frame):
            self.stills[number] = self._format.encode(frame)
        self.kept.add(number)
