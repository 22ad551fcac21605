"""Whether the shots, length, shape and sound that were asked for are there. These change no score."""

from collections.abc import Iterator

from cineeval.brief.quotes import ratio_text
from cineeval.score.gate import MAX_SYNC_OFFSET_S, name_offset
from cineeval.score.plan.alignment import planned_spans
from cineeval.score.plan.places import Delivery
from cineeval.score.rules.check import ABSENT, NEAR, OPPOSITE, PARTLY, Check
from cineeval.score.screening import Screening

# Generators keep time loosely. A length is worth mentioning when it is off by both of these.
_LENGTH_FACTOR = 1.5
_VIDEO_LENGTH_FACTOR = 1.2
_LENGTH_SLACK_S = 1.0
# Width over height. Generators round their sizes by up to the first; the second is 16:9 against a square.
_ASPECT_FACTOR, _PLAIN_ASPECT_FACTOR = 1.1, 1.5
_MAX_QUOTE_CHARS = 60


def delivery_checks(screening: Screening) -> list[Check]:
    lengths = [] if screening.analysis.video.missing else _length_checks(screening)
    return [*lengths, *_aspect_checks(screening), *_sound_checks(screening)]


def plan_checks(screening: Screening) -> Iterator[Check]:
    """Shots that are missing, extra, merged, split, or far from their planned length."""
    plan = screening.brief.plan
    if len(plan) < 2 or len(screening.analysis.shots) < 2:
        return  # the shot count says it all
    say, count = screening.words.say, screening.brief.expect.shots
    written, stretched = planned_spans(plan), planned_spans(plan, screening.whole[1])
    for match, delivery in zip(screening.alignment, screening.deliveries, strict=True):
        span, numbers = delivery.span, delivery.numbers
        if not delivery.planned:
            if not count or len(screening.numbers) > count[1]:
                yield Check(PARTLY, say("plan.nothing"), say("plan.extra"), span, numbers)
            continue
        asked = _name_planned(screening, delivery)
        if not numbers:
            yield Check(OPPOSITE, asked, say("plan.missing"), span)
        elif len(delivery.planned) > 1:
            yield Check(ABSENT, asked, say("plan.merged"), span, numbers[:1])
        elif len(numbers) > 1:
            found = say("plan.split", where=screening.words.name_shots(numbers))
            yield Check(PARTLY, asked, found, span, numbers[:1])
        else:
            timings = filter(None, (written[match.planned[0] - 1], stretched[match.planned[0] - 1]))
            lengths_s, found_s = [end - start for start, end in timings], span[1] - span[0]
            if lengths_s and all(_is_off(length_s, found_s, _LENGTH_FACTOR) for length_s in lengths_s):
                asked = say("length.shot", seconds=f"{lengths_s[0]:.1f}")
                found = say("length.found", seconds=f"{found_s:.1f}")
                yield Check(NEAR, asked, found, span, numbers, kind="duration")


def _name_planned(screening: Screening, delivery: Delivery) -> str:
    first, last = delivery.planned[0], delivery.planned[-1]
    if len(delivery.planned) > 1:
        return screening.words.say("plan.shots", first=first.number, last=last.number)
    words = " ".join(first.text.split())
    if len(words) > _MAX_QUOTE_CHARS:
        words = words[:_MAX_QUOTE_CHARS].rstrip() + "…"
    return screening.words.say("plan.quoted" if words else "plan.shot", number=first.number, words=words)


def _length_checks(screening: Screening) -> Iterator[Check]:
    brief, found_s = screening.brief, screening.whole[1]
    last = planned_spans(brief.plan)[-1] if brief.plan else None
    asked_s = brief.expect.duration or (last[1] - (brief.plan[0].start_time or 0) if last else None)
    if asked_s and _is_off(asked_s, found_s, _VIDEO_LENGTH_FACTOR):
        is_far = _is_off(asked_s, found_s, _LENGTH_FACTOR)
        yield Check(
            PARTLY if is_far else NEAR,
            screening.words.say("length.video", seconds=f"{asked_s:g}"),
            screening.words.say("length.found", seconds=f"{found_s:.1f}"),
            screening.whole,
            is_plain=is_far and screening.is_required("duration"),
            kind="duration",
        )


def _aspect_checks(screening: Screening) -> Iterator[Check]:
    """Black bars round a picture of the shape asked deliver it too."""
    if not (asked := screening.brief.expect.aspect):
        return
    video = screening.analysis.video
    left, top, right, bottom = video.picture_area
    frame = video.width / video.height
    off = min(
        max(asked[0] / each, each / asked[1]) for each in (frame, frame * (right - left) / (bottom - top))
    )
    if off > _ASPECT_FACTOR:
        is_far = off > _PLAIN_ASPECT_FACTOR or (asked[1] < 1 < frame) or (frame < 1 < asked[0])
        yield Check(
            OPPOSITE if is_far else NEAR,
            _name_aspect(screening, *asked),
            screening.words.say("aspect.found", width=video.width, height=video.height),
            screening.whole,
            is_plain=is_far and screening.is_required("aspect"),
            kind="aspect",
        )


def _name_aspect(screening: Screening, lowest: float, highest: float) -> str:
    if highest > lowest * _ASPECT_FACTOR:
        return screening.words.say("aspect.portrait" if highest <= 1 else "aspect.landscape")
    return screening.words.say("aspect.asked", shape=ratio_text(lowest))


def _is_off(asked_s: float, found_s: float, factor: float) -> bool:
    shorter, longer = sorted((asked_s, found_s))
    return longer > max(shorter * factor, shorter + _LENGTH_SLACK_S)


def _sound_checks(screening: Screening) -> Iterator[Check]:
    expect, audio, say = screening.brief.expect, screening.analysis.audio, screening.words.say

    def miss(mark: int, asked: str, found: str, is_plain: bool) -> Check:
        return Check(mark, say(asked), found, screening.whole, is_plain=is_plain, kind="sound")

    if expect.silent and screening.has_sound:
        yield miss(ABSENT, "sound.silence", say("sound.audible"), screening.is_required("silent"))
    if expect.sound and not expect.silent and not screening.has_sound:
        found = say("sound.silent" if audio else "sound.no_track")
        yield miss(OPPOSITE, "sound.asked", found, screening.is_required("sound"))
    if audio and audio.sync_offset and abs(audio.sync_offset) > MAX_SYNC_OFFSET_S:
        yield miss(ABSENT, "sound.in_sync", name_offset(audio.sync_offset, screening), True)
