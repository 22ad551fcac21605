"""The part of the brief that one call is shown."""

import re
from collections.abc import Sequence
from functools import cache

from cineeval.brief.model import Module
from cineeval.phrases import phrase
from cineeval.score.screening import Screening
from cineeval.score.segments import Segment, whole

OMITTED = "[…]"
# A shorter line of a shot, such as "static", may as well be part of a general request.
MIN_LINE_CHARS = 10
# What lies between two shots and is no longer than this is the second one's number and time.
MAX_MARKER_CHARS = 40


def fence(text: str) -> str:
    """`text` unchanged, between lines of more backticks than it holds in a row, so it cannot close them."""
    line = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{line}\n{text}\n{line}"


class Excerpts:
    def __init__(self, screening: Screening) -> None:
        self._screening = screening
        self._shot_lines = cache(self._find_shot_lines)
        self._planned_in = cache(screening.planned_in)

    def of(self, modules: Sequence[Module], span: Segment) -> str:
        """Only the modules named, so that editing another leaves this question and its cached reply alone."""
        brief, lang = self._screening.brief, self._screening.lang
        if not (brief.modules and modules):
            return self._within(brief.text.strip(), span)
        present = [module for module in modules if brief.modules.get(module)]
        parts = [
            f"{phrase(f'terms.module.{module}', lang)}: {self._within(brief.modules[module], span)}"
            for module in present
        ]
        text = "\n".join([*parts, self._within(brief.unmarked, span)]).strip()
        if len(present) == len(modules):
            return text
        # A shot script speaks of camera, set and story at once, whichever heading it happens to follow.
        script = [
            f"{phrase('prompts.caption.shot', lang, number=planned.number)}: {planned.text}"
            for planned in self._planned_in(span)
            if not all(line in text for line in planned.text.splitlines())
        ]
        return "\n".join([text, *script]).strip()

    def numbers_in(self, span: Segment) -> list[int]:
        """Of the planned shots that belong in `span`."""
        return [planned.number for planned in self._planned_in(span)]

    def _within(self, text: str, span: Segment) -> str:
        """`text` without the planned shots that belong elsewhere in the video."""
        if span == whole(self._screening.analysis):
            return text
        wanted = {line for planned in self._planned_in(span) for line in planned.text.splitlines()}
        pieces: list[str] = []
        reached = 0
        for start, line in self._shot_lines(text):
            if start < reached or line in wanted:
                continue
            if (
                not pieces
                or start - reached > MAX_MARKER_CHARS
                or any(each in text[reached:start] for each in wanted)
            ):
                pieces += [text[reached:start], OMITTED]
            reached = start + len(line)
        return "".join([*pieces, text[reached:]])

    def _find_shot_lines(self, text: str) -> list[tuple[int, str]]:
        """Where the planned shots' lines stand in `text`, in order."""
        lines = {line for planned in self._screening.brief.plan for line in planned.text.splitlines()}
        places = ((text.find(line), line) for line in lines if len(line) >= MIN_LINE_CHARS)
        return sorted((start, line) for start, line in places if start >= 0)
