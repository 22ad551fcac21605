"""The six-item gate: what measurement alone can say of it, and the merge with the judge's view."""

from collections.abc import Sequence

from cineeval.measure.analysis import Defect
from cineeval.phrases import clock
from cineeval.score.comparison import Comparison
from cineeval.score.result import Gate, GateItem
from cineeval.score.scale import GATE_ITEMS

MAX_SYNC_OFFSET_S = 0.2  # the method's
_DEFECTS_OF = {
    "continuity": ("flicker", "flash", "freeze", "jump", "jitter"),
    "picture": ("glitch", "black", "blur"),
    "sound": ("clipping", "dropout"),
}
# A fault is gross when its major cases fill this share of the running time. Film-makers use holds, black,
# soft focus and shake on purpose, so those need more. Flashes and jumps may be lightning or jump cuts,
# which only the judge can tell, so they never fail a video by measurement.
_GROSS_SHARE = {
    "flicker": 0.25,
    "glitch": 0.25,
    "clipping": 0.25,
    "dropout": 0.25,
    "freeze": 0.5,
    "black": 0.5,
    "blur": 0.5,
    "jitter": 0.5,
}
# These are over in an instant, yet each spoils the seconds round it. Once or twice is only a retake.
_INSTANT = ("glitch", "clipping", "dropout")
_MIN_REPEATS = 3
_SPOILT_S = 1.0
_MAX_FAULTS_IN_NOTE = 3


def measure_gate(comparison: Comparison) -> Gate:
    """Only gross faults fail, and nothing that the brief asks for. Lesser ones are noted for the judge."""
    items = [
        GateItem(item=item, passed=None, note=comparison.say("gate.needs_judge")) for item in GATE_ITEMS[:2]
    ]
    items += [_defect_item(item, comparison) for item in _DEFECTS_OF]
    return _gate([*items, _sync_item(comparison)])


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


def _defect_item(item: str, comparison: Comparison) -> GateItem:
    if item == "sound" and not comparison.has_sound:
        return GateItem(item=item, passed=None, note=comparison.say("gate.no_sound"))
    faults = [fault for fault in comparison.faults if fault.type in _DEFECTS_OF[item]]
    major = [fault for fault in faults if fault.severity == "major"]
    for kind in _DEFECTS_OF[item]:
        cases = [fault for fault in major if fault.type == kind]
        if cases and _is_gross(cases, comparison.whole[1]):
            return GateItem(item=item, passed=False, note=_note("gross", cases, comparison))
    note = _note("lesser", major or faults, comparison) if faults else comparison.say("gate.clean")
    return GateItem(item=item, passed=True, note=note)


def _is_gross(cases: Sequence[Defect], duration_s: float) -> bool:
    kind = cases[0].type
    least_s = _SPOILT_S if kind in _INSTANT and len(cases) >= _MIN_REPEATS else 0.0
    spoilt_s = sum(max(case.end_time - case.start_time, least_s) for case in cases)
    return kind in _GROSS_SHARE and spoilt_s >= _GROSS_SHARE[kind] * duration_s


def _note(key: str, faults: Sequence[Defect], comparison: Comparison) -> str:
    names = [
        f"{comparison.name_defect(fault)} {clock(fault.start_time)}–{clock(fault.end_time)}"
        for fault in faults[:_MAX_FAULTS_IN_NOTE]
    ]
    if len(faults) > len(names):
        names.append(comparison.say("gate.more", count=len(faults) - len(names)))
    return comparison.say(f"gate.{key}", faults=comparison.listed(names))


def _sync_item(comparison: Comparison) -> GateItem:
    audio = comparison.analysis.audio
    if audio is None or audio.silent:
        return GateItem(item="sync", passed=None, note=comparison.say("gate.no_sound"))
    if audio.sync_offset is None:
        return GateItem(item="sync", passed=None, note=comparison.say("gate.few_events"))
    passed = abs(audio.sync_offset) <= MAX_SYNC_OFFSET_S
    return GateItem(item="sync", passed=passed, note=name_offset(audio.sync_offset, comparison))


def name_offset(offset_s: float, comparison: Comparison) -> str:
    return comparison.say("sound.late" if offset_s >= 0 else "sound.early", ms=round(abs(offset_s) * 1000))
