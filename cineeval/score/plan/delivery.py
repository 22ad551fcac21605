"""Whether the shots, lengths and sound that were asked for are there. These give retakes, but no score."""

from collections.abc import Iterator

from cineeval.score.gate import MAX_SYNC_OFFSET_S, name_offset
from cineeval.score.plan.alignment import planned_spans
from cineeval.score.plan.places import Delivery
from cineeval.score.rules.check import ABSENT, NEAR, OPPOSITE, PARTLY, Check
from cineeval.score.screening import Screening

# Generators keep time loosely. A length is worth mentioning when it is off by both of these.
_LENGTH_FACTOR = 1.5
_VIDEO_LENGTH_FACTOR = 1.2
_LENGTH_SLACK_S = 1.0
_MAX_QUOTE_CHARS = 60


def delivery_checks(screening: Screening) -> list[Check]:
    return [*_plan_checks(screening), *_length_checks(screening), *_sound_checks(screening)]


def _plan_checks(screening: Screening) -> Iterator[Check]:
    """Shots that are missing, extra, merged, split, or far from their planned length."""
    plan = screening.brief.plan
    if len(plan) < 2 or len(screening.analysis.shots) < 2:
        return  # the shot count says it all
    written, stretched = planned_spans(plan), planned_spans(plan, screening.whole[1])
    for match, delivery in zip(screening.alignment, screening.deliveries, strict=True):
        span, numbers = delivery.span, delivery.numbers
        if not delivery.planned:
            expect = screening.brief.expect
            if not expect.shots or len(screening.numbers) > expect.shots[1]:
                yield Check(
                    PARTLY,
                    screening.words.say("plan.nothing"),
                    screening.words.say("plan.extra"),
                    span,
                    numbers,
                )
            continue
        asked = _name_planned(screening, delivery)
        if not numbers:
            yield Check(OPPOSITE, asked, screening.words.say("plan.missing"), span)
        elif len(delivery.planned) > 1:
            yield Check(ABSENT, asked, screening.words.say("plan.merged"), span, numbers[:1])
        elif len(numbers) > 1:
            found = screening.words.say("plan.split", where=screening.words.name_shots(numbers))
            yield Check(PARTLY, asked, found, span, numbers[:1])
        else:
            timings = filter(None, (written[match.planned[0] - 1], stretched[match.planned[0] - 1]))
            lengths_s, found_s = [end - start for start, end in timings], span[1] - span[0]
            if lengths_s and all(_is_off(length_s, found_s, _LENGTH_FACTOR) for length_s in lengths_s):
                asked = screening.words.say("length.shot", seconds=f"{lengths_s[0]:.1f}")
                yield Check(
                    NEAR, asked, screening.words.say("length.found", seconds=f"{found_s:.1f}"), span, numbers
                )


def _name_planned(screening: Screening, delivery: Delivery) -> str:
    first, last = delivery.planned[0], delivery.planned[-1]
    if len(delivery.planned) > 1:
        return screening.words.say("plan.shots", first=first.number, last=last.number)
    words = " ".join(first.text.split())
    if len(words) > _MAX_QUOTE_CHARS:
        words = words[:_MAX_QUOTE_CHARS].rstrip() + "…"
    return screening.words.say("plan.quoted" if words else "plan.shot", number=first.number, words=words)


def _length_checks(screening: Screening) -> Iterator[Check]:
    asked_s, found_s = screening.brief.expect.duration, screening.whole[1]
    if asked_s and _is_off(asked_s, found_s, _VIDEO_LENGTH_FACTOR):
        yield Check(
            PARTLY if _is_off(asked_s, found_s, _LENGTH_FACTOR) else NEAR,
            screening.words.say("length.video", seconds=f"{asked_s:g}"),
            screening.words.say("length.found", seconds=f"{found_s:.1f}"),
            screening.whole,
        )


def _is_off(asked_s: float, found_s: float, factor: float) -> bool:
    shorter, longer = sorted((asked_s, found_s))
    return longer > max(shorter * factor, shorter + _LENGTH_SLACK_S)


def _sound_checks(screening: Screening) -> Iterator[Check]:
    expect, audio, say = screening.brief.expect, screening.analysis.audio, screening.words.say
    if expect.silent and screening.has_sound:
        yield Check(ABSENT, say("sound.silence"), say("sound.audible"), screening.whole)
    if expect.sound and not expect.silent and not screening.has_sound:
        yield Check(
            OPPOSITE, say("sound.asked"), say("sound.silent" if audio else "sound.no_track"), screening.whole
        )
    if audio and audio.sync_offset and abs(audio.sync_offset) > MAX_SYNC_OFFSET_S:
        yield Check(ABSENT, say("sound.in_sync"), name_offset(audio.sync_offset, screening), screening.whole)
