"""The six-item gate: what measurement alone can say of it, and the merge with the judge's view."""

from collections.abc import Sequence

from cineeval.defect_types import DEFECT_TYPES
from cineeval.measure.analysis import Defect
from cineeval.phrases import clock
from cineeval.score.result import Gate, GateItem
from cineeval.score.scale import GATE_ITEMS
from cineeval.score.screening import FAILED_GENERATION, Screening

MAX_SYNC_OFFSET_S = 0.2  # the method's
# An instant defect counts for `_SPOILT_S` when it comes this often. Once or twice is only a retake.
_MIN_REPEATS = 3
_SPOILT_S = 1.0
# Less than both of these is a few frames at the end of a file, or a header that is merely off.
_LOST_S, _LOST_SHARE = 0.5, 0.05
_MAX_DEFECTS_IN_NOTE = 3


def measure_gate(screening: Screening) -> Gate:
    """Only gross faults fail, and nothing that the brief asks for. Lesser ones are noted for the judge."""
    items = [
        GateItem(item=item, passed=None, note=screening.words.say("gate.needs_judge"))
        for item in GATE_ITEMS[:2]
    ]
    items += [_defect_item(item, screening) for item in GATE_ITEMS[2:-1]]
    return _gate([*items, _sync_item(screening)])


def failed_file_gate(screening: Screening) -> Gate:
    """Under a rubric with no gate, only a file that is cut short or a generation that failed is stopped."""
    has_failed = has_part_missing(screening) or any(
        each.type in FAILED_GENERATION and each.severity == "major" for each in screening.defects
    )
    return _gate([_defect_item("picture", screening)]) if has_failed else Gate()


def has_part_missing(screening: Screening) -> bool:
    video = screening.analysis.video
    enough_s = min(_LOST_S, _LOST_SHARE * (video.duration + video.missing))
    return video.missing >= enough_s > 0 or _breaks_off(screening)


def _breaks_off(screening: Screening) -> bool:
    """Whether the file is cut short and states no length, so that any amount may be lost."""
    return any(notice.kind == "broken_off" for notice in screening.analysis.notices)


def name_loss(screening: Screening) -> str:
    if _breaks_off(screening):
        return screening.words.say("defect.broken_off")
    return screening.words.say("defect.missing", seconds=f"{screening.analysis.video.missing:.1f}")


def merge_gate(measured: Gate, judged: Sequence[GateItem]) -> Gate:
    """An item fails if either fails it. A video without sound has no sound or sync to fail."""
    views = {view.item: view for view in judged if view.passed is not None}
    if any(item.item == "sound" and item.passed is None for item in measured.items):
        views = {name: view for name, view in views.items() if name not in ("sound", "sync")}
    return _gate([item if item.passed is False else views.get(item.item, item) for item in measured.items])


def _gate(items: list[GateItem]) -> Gate:
    failed = [item.item for item in items if item.passed is False]
    assessed = any(item.passed is not None for item in items)
    return Gate(passed=not failed if assessed else None, failed_items=failed, items=items)


def _defect_item(item: str, screening: Screening) -> GateItem:
    if item == "sound" and not screening.has_sound:
        return GateItem(item=item, passed=None, note=screening.words.say("gate.no_sound"))
    if item == "picture" and has_part_missing(screening):
        return GateItem(
            item=item, passed=False, note=screening.words.say("gate.gross", faults=name_loss(screening))
        )
    defects = [
        defect
        for defect in screening.defects
        if ("sound" if defect.is_audible else DEFECT_TYPES[defect.type].gate_item) == item
    ]
    major = [defect for defect in defects if defect.severity == "major"]
    for kind in DEFECT_TYPES:
        cases = [defect for defect in major if defect.type == kind]
        if cases and _is_gross(cases, screening.whole[1]):
            return GateItem(item=item, passed=False, note=_note("gross", cases, screening))
    note = _note("lesser", major or defects, screening) if defects else screening.words.say("gate.clean")
    return GateItem(item=item, passed=True, note=note)


def _is_gross(cases: Sequence[Defect], duration_s: float) -> bool:
    traits = DEFECT_TYPES[cases[0].type]
    least_s = _SPOILT_S if traits.is_instant and len(cases) >= _MIN_REPEATS else 0.0
    spoilt_s = sum(max(case.end_time - case.start_time, least_s) for case in cases)
    return traits.gross_share is not None and spoilt_s >= traits.gross_share * duration_s


def _note(key: str, defects: Sequence[Defect], screening: Screening) -> str:
    names = [
        f"{screening.words.name_defect(defect)} {clock(defect.start_time)}–{clock(defect.end_time)}"
        for defect in defects[:_MAX_DEFECTS_IN_NOTE]
    ]
    if len(defects) > len(names):
        names.append(screening.words.say("gate.more", count=len(defects) - len(names)))
    return screening.words.say(f"gate.{key}", faults=screening.words.listed(names))


def _sync_item(screening: Screening) -> GateItem:
    audio = screening.analysis.audio
    if audio is None or audio.silent:
        return GateItem(item="sync", passed=None, note=screening.words.say("gate.no_sound"))
    if audio.sync_offset is None:
        return GateItem(item="sync", passed=None, note=screening.words.say("gate.few_events"))
    passed = abs(audio.sync_offset) <= MAX_SYNC_OFFSET_S
    return GateItem(item="sync", passed=passed, note=name_offset(audio.sync_offset, screening))


def name_offset(offset_s: float, screening: Screening) -> str:
    return screening.words.say(
        "sound.late" if offset_s >= 0 else "sound.early", ms=round(abs(offset_s) * 1000)
    )
