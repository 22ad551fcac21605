"""The measured defects as retakes and remarks: one for each type in each shot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from cineeval.measure.analysis import Defect
from cineeval.phrases import clock
from cineeval.score.gate import has_part_missing, name_loss
from cineeval.score.result import Dismissal, Retake
from cineeval.score.retakes.listing import RetakeList
from cineeval.score.rules.check import ABSENT, NEAR, OPPOSITE, Check, retake_for
from cineeval.score.screening import FAILED_GENERATION, Screening, is_arguable

_MAX_TIMES = 6  # told in one retake


def add_defects(
    found: RetakeList, screening: Screening, dismissals: Iterable[Dismissal], dimension: str | None
) -> None:
    """`dimension` is the one that scores the picture's defects, if the rubric has one."""
    reasons = {(each.type, round(each.start_time, 2)): each.reason for each in dismissals}
    alike: dict[tuple[int, str, bool, str | None], list[Defect]] = defaultdict(list)
    for defect in screening.defects:
        reason = reasons.get((defect.type, round(defect.start_time, 2))) if is_arguable(defect) else None
        number = screening.number_at((defect.start_time + defect.end_time) / 2)
        alike[number, defect.type, defect.is_audible, reason].append(defect)
    for (number, _, is_audible, reason), cases in alike.items():
        plain = [case for case in cases if screening.is_plain(case)]
        is_plain = bool(plain) and reason is None
        retake = _retake(screening, plain or cases, number, is_plain)
        retake.dimension = None if is_audible else dimension
        if reason is not None:
            retake.found = screening.words.say("defect.dismissed", found=retake.found, reason=reason)
        found.add(retake, is_plain=is_plain)
    if has_part_missing(screening):
        check = Check(OPPOSITE, screening.words.say("defect.file"), name_loss(screening), screening.whole)
        found.add(
            retake_for(check, screening, "defect").model_copy(update={"source": "defect"}), is_plain=True
        )


def _retake(screening: Screening, cases: Sequence[Defect], number: int, is_plain: bool) -> Retake:
    first, words = cases[0], screening.words
    if len(cases) == 1:
        found = words.say(
            "defect.told", name=words.name_defect(first), sentence=first.sentence(screening.lang)
        )
    else:
        times = [clock(case.start_time) for case in cases[:_MAX_TIMES]] + ["…"] * (len(cases) > _MAX_TIMES)
        name = words.name_defect(min(cases, key=lambda case: case.severity != "major"))
        found = words.say("defect.repeated", name=name, count=len(cases), times=words.listed(times))
    check = Check(
        NEAR if not is_plain else OPPOSITE if first.type in FAILED_GENERATION else ABSENT,
        words.say("defect.sound" if first.is_audible else "defect.picture"),
        found,
        (first.start_time, max(case.end_time for case in cases)),
        [number],
    )
    return retake_for(check, screening, "defect").model_copy(
        update={"source": "defect", "defect": first.type}
    )
