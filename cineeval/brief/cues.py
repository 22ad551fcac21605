"""Finding the words that ask for something, and telling them from those that only look as if they did."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from cineeval.brief.model import Module
from cineeval.brief.numbers import aspects, durations, shot_counts
from cineeval.brief.sections import Zones
from cineeval.brief.vocabulary import after_last, first_between, lead_in, scan, table, words

_BLANK = "\ue000"  # stands in for each hidden character, so that positions hold
_SENTENCE_CHARS = 240  # how far back a verb looks for its subject
_TOPIC_CHARS = 60  # how far a word such as "warm" can stand from the "grade" that it describes
_PLAIN_REQUESTS = {
    *(("transitions", value) for value in ("cut", "dissolve", "fade")),
    *(("pace", value) for value in ("fast", "slow", "variable")),
    *(("temperature", value) for value in ("warm", "cool")),
    *(("key", value) for value in ("high", "low")),
}
_TAG = re.compile(r"[\[【][^\[\]【】\n]{1,40}[\]】]")


@dataclass(frozen=True)
class Cue:
    field: str  # of Expectations, or one_take, several_shots, scripted_shots or scripted_duration
    value: Any
    start: int
    end: int
    speed: str | None = None
    partial: bool = False  # its sentence speaks of only some shots
    every_shot: bool = False  # its clause speaks of all of them
    hedged: bool = False  # its clause speaks of most of them, or of one
    suggested: bool = False

    @property
    def is_of_many_shots(self) -> bool:
        return self.field == "several_shots" or (self.field == "pace" and self.value in ("fast", "variable"))


def hide_speech(text: str) -> str:
    """Folded `text` with what characters say blanked out."""

    def hide(quote: re.Match[str]) -> str:
        is_whole_brief = len(quote[0]) == whole
        is_term = len(quote[0]) < 30 and lead_in("term_follows", text, quote.start(), reach=16)
        is_key = text[quote.end() : quote.end() + 1] == ":"  # of JSON that does not quite parse
        is_value = text[max(0, quote.start() - 3) : quote.start()].rstrip().endswith('":')
        is_prompt = words("prompt_ends").match(text, quote.end()) and lead_in(
            "prompt_follows", text, quote.start()
        )
        is_speech = not (is_whole_brief or is_term or is_key or is_value or is_prompt)
        return _blank(quote) if is_speech else f" {quote[0][1:-1]} "

    whole = len(text.strip())
    return words("quotation").sub(hide, words("reported_speech").sub(_blank, text))


def _blank(match: re.Match[str]) -> str:
    return _BLANK * len(match[0])


def find_cues(text: str, zones: Zones) -> list[Cue]:
    """What `text` asks for and which moves it forbids, in order."""
    negated = _negated(text)
    text = _without_lookalikes(text)
    found = [*_terms(text, zones), *_moves(text, zones)]
    found += [Cue("shots", value, start, end) for start, end, value in shot_counts(text)]
    found += [Cue("duration", value, start, end) for start, end, value in durations(text)]
    found += [Cue("aspect", value, start, end) for start, end, value in aspects(text)]
    cues = []
    for cue in sorted(found, key=lambda cue: (cue.start, -cue.end)):
        if _is_in_story(text, cue, zones.at(cue.start)) or words("too_many_after").match(text, cue.end):
            continue
        refused = _is_refused(text, cue, negated)
        if cue.field == "forbidden_moves":
            if refused and not _speed(text, cue):
                cues.append(cue)
        elif refused:
            if cue.field == "moves" and cue.value != "static" and not cue.speed:
                cues.append(replace(cue, field="forbidden_moves"))
            elif cue.field == "silent" and not words("denial").match(text, cue.start):
                cues.append(replace(cue, field="sound"))
        elif cue.field not in ("duration", "shots") or zones.at(cue.start) != "sound":
            cues.append(cue)
    return cues


def _is_in_story(text: str, cue: Cue, zone: Module | None) -> bool:
    """Whether someone on screen has or does this: "she pours three shots", "a barber's quick cut"."""
    if cue.field == "pace" and zone != "editing" and _is_pace_of_motion(text, cue):
        return True
    if cue.field not in ("shots", "one_take", "pace", "transitions") or zone in ("camera", "editing"):
        return False
    doer = lead_in("story_lead", text, cue.start)
    return bool(
        doer
        and (zone == "narrative" or not text[cue.start].isdigit())  # digits suggest a list of tags
        and words("everyday_too").search(text, cue.start, cue.end)
        and not words("film_talk").search(text, doer.start(), cue.start)
    )


def _is_pace_of_motion(text: str, cue: Cue) -> bool:
    """As in "she walks at a slow pace", but not in "three shots at a slow pace"."""
    sentence = sentence_start(text, cue.start)
    at_a_pace = first_between(
        "at_a_pace", text, max(sentence, cue.start - _TOPIC_CHARS), cue.end + len(" pace")
    )
    return at_a_pace is not None and first_between("cutting_talk", text, sentence, at_a_pace) is None


def _is_refused(text: str, cue: Cue, negated: bytearray) -> bool:
    # In "转场不用淡入" the refusal stands inside the wording. Some wordings are denials themselves.
    ends_negated = negated[cue.end - 1] and (cue.field, cue.value) in _PLAIN_REQUESTS
    return bool(negated[cue.start] or ends_negated or words("refused_after").match(text, cue.end))


def _without_lookalikes(text: str) -> str:
    chars = list(text)
    for match in scan(table("lookalikes")["phrases"], text):
        chars[match.start() : match.end()] = _blank(match)
    return "".join(chars)


def _negated(text: str) -> bytearray:
    """For each position, whether a "no" or a negative prompt covers it."""
    spans = [match.span() for match in words("negative_prompt").finditer(text)]
    spans += [match.span() for match in scan(table("words")["rejected"], text)]
    for match in words("negator").finditer(text):
        if scope := words("wide_scope" if match["wide"] else "negated_scope").match(text, match.end()):
            spans.append(scope.span())
    for match in words("negator_zh").finditer(text):
        if match["tight"]:
            spans.append((match.end(), match.end() + 1))
        elif scope := words("negated_scope_zh").match(text, match.end()):
            spans.append(scope.span())
    covered = bytearray(len(text) + 1)
    for start, end in spans:
        covered[start:end] = b"\1" * (end - start)
    return covered


def _found(term: dict[str, Any], kind: str, text: str) -> Iterator[re.Match[str]]:
    for match in scan(term.get(kind, ()), text):
        if kind != "alone" or (
            words("closes").match(text, match.end()) and lead_in("tag_opening", text, match.start(), reach=24)
        ):
            yield match


def _terms(text: str, zones: Zones) -> Iterator[Cue]:
    for field, group in (table("terms") | table("effects")).items():
        for value, term in group["values"].items():
            for kind in ("anywhere", "alone", "topical", "labelled"):
                for match in _found(term, kind, text):
                    zone = zones.at(match.start())
                    wanted = (
                        kind == "anywhere"
                        or (kind == "alone" and zone is None)
                        or (kind == "topical" and _is_about(f"{field}_topic", text, *match.span()))
                    )
                    if zone == group.get("module", "") or (wanted and zone not in group.get("not_in", [])):
                        by_clause = field in ("silent", "one_take", "no_characters", "transitions")
                        partial = _is_partial(text, *match.span(), by_clause=by_clause)
                        yield Cue(field, value, *match.span(), partial=partial)


def _is_about(topic: str, text: str, start: int, end: int) -> bool:
    """Whether the clause names `topic`, or is a bare order in a sentence that has named it."""
    sentence = sentence_start(text, start)
    clause = after_last("topic_end", text, max(sentence, start - _TOPIC_CHARS), start)
    earliest = sentence if lead_in("bare_order", text, start, reach=40) else clause
    clause_end = words("topic_end").search(text, end, end + _TOPIC_CHARS)
    return bool(words(topic).search(text, earliest, clause_end.start() if clause_end else end + _TOPIC_CHARS))


def _moves(text: str, zones: Zones) -> Iterator[Cue]:
    tags = Zones([(*tag.span(), "camera") for tag in _TAG.finditer(text)])
    candidates = [
        (match.start(), -match.end(), kind, move)
        for move, term in table("moves").items()
        for kind in term
        for match in _found(term, kind, text)
    ]
    last_end, last_move = -_SENTENCE_CHARS, ""
    for start, negative_end, kind, move in sorted(candidates):
        if move == last_move and -negative_end <= last_end:
            continue  # a shorter wording of the move just found
        labelled = "camera" in (zones.at(start), tags.at(start))
        if kind == "labelled":
            goes_on = last_end >= 0 and words("and_then").fullmatch(text, last_end, start)
            by_camera = bool(goes_on or (labelled and lead_in("by_nobody", text, start)))
        elif kind == "verbs":
            by_camera = _camera_is_subject(text, start, -negative_end, labelled, last_end)
        else:
            by_camera = labelled or kind == "anywhere" or zones.at(start) is None
        if by_camera:
            last_end, last_move = max(last_end, -negative_end), move
            yield _move(text, move, start, -negative_end)


def _move(text: str, move: str, start: int, end: int) -> Cue:
    clause_end = first_between("clause_end", text, end, end + _SENTENCE_CHARS) or end + _SENTENCE_CHARS
    clause = _clause_start(text, start), clause_end
    cue = Cue(
        "moves",
        move,
        start,
        end,
        partial=_is_partial(text, start, end),
        every_shot=first_between("all_shots", text, *clause) is not None,
        hedged=move == "static" and first_between("not_all", text, *clause) is not None,
    )
    if move not in ("static", "handheld") and (speed := _speed(text, cue)):
        cue = replace(cue, start=min(start, speed.start()), end=max(end, speed.end()), speed=speed.lastgroup)
    return cue


def _camera_is_subject(text: str, verb: int, verb_end: int, labelled: bool, last_move_end: int) -> bool:
    subject = lead_in("by_camera", text, verb)
    if subject and lead_in("facing_camera", text, subject.start(), reach=16):
        return False
    if subject and not any(mark in subject[0] for mark in ",:"):
        return True
    if words("camera_verb").match(text, verb) and lead_in(
        "camera_then_it", text, verb, reach=_SENTENCE_CHARS
    ):
        return True
    inflected = words("inflected").match(text, verb)
    starts_other_words = verb_end - verb == 1 and not words("next_move").match(text, verb_end)  # 拉坯机
    if (inflected or starts_other_words or not labelled) and not words("move_ends").match(text, verb_end):
        return False
    if subject or (words("command").match(text, verb) and lead_in("no_subject", text, verb)):
        return True
    sentence = sentence_start(text, verb)
    cameras = [
        match.end()
        for match in words("camera").finditer(text, sentence, verb)
        if not lead_in("facing_camera", text, match.start(), reach=16)
        and words("camera_acts").match(text, match.end())
    ]
    anchor = max([last_move_end, *cameras])
    if labelled:
        if lead_in("clause_opening", text, verb):
            return True
        clause = max(sentence, anchor, text.rfind(",", sentence, verb))
        return bool(
            (not inflected or lead_in("by_nobody", text, verb))
            and not words("person").search(text, clause, verb)
            and not lead_in("moving_thing", text, verb, reach=16)
            and not words("modifies_a_thing").match(text, verb_end)
        )
    return (
        sentence <= anchor <= verb
        and (not text[anchor:verb].strip() or bool(lead_in("joined", text, verb)))
        and not words("other_subject").search(text, anchor, verb)
    )


def sentence_start(text: str, position: int) -> int:
    return after_last("sentence_end", text, max(0, position - _SENTENCE_CHARS), position)


def _clause_start(text: str, position: int) -> int:
    return max(sentence_start(text, position), text.rfind(",", max(0, position - _SENTENCE_CHARS), position))


def _is_partial(text: str, start: int, end: int, by_clause: bool = False) -> bool:
    """Whether the sentence, or only the clause for what is seldom asked of a part, names some shots."""
    earliest = _clause_start(text, start) if by_clause else sentence_start(text, start)
    earliest = after_last("whole_again", text, earliest, start)
    names_some = first_between("some_shots", text, earliest, end) is not None
    return names_some or bool(words("some_shots_after").match(text, end))


def _speed(text: str, cue: Cue) -> re.Match[str] | None:
    """The word that says how fast a move is: inside it, just before it or just after it."""
    before = lead_in("speed_before", text, cue.start, reach=40)
    after = words("speed_after").match(text, cue.end)
    return words("speed").search(
        text, (before.start() if before else cue.start), (after.end() if after else cue.end)
    )
