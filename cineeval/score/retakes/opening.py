"""Image to video: a video that opens on another picture, or on the right one in other colours."""

from cineeval.phrases import phrase
from cineeval.score.result import Retake
from cineeval.score.retakes.listing import RetakeList
from cineeval.score.screening import Screening

# In Lab. Compression and the wrong colour matrix stay under this; side by side, more is plain to see.
VISIBLE_COLOR_SHIFT = 5
_OPENING_S = 1.0


def add_opening(found: RetakeList, screening: Screening) -> None:
    opening, lang = screening.analysis.first_frame, screening.lang
    if opening is None:
        return
    retake = Retake(
        shot=1,
        start_time=0.0,
        end_time=min(_OPENING_S, screening.shot(1).end_time),
        asked=phrase("media.first_frame.asked", lang),
        found=phrase("media.first_frame.other", lang),
        kind="content",
        severity=1.0,
    )
    if opening.color_shift is None:
        found.add(retake, is_plain=True)
    elif opening.color_shift >= VISIBLE_COLOR_SHIFT:
        shifted = phrase("media.first_frame.shifted", lang, shift=opening.color_shift)
        found.add(
            retake.model_copy(update={"found": shifted, "kind": "light", "severity": 0.3}), is_plain=False
        )
