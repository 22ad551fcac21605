"""Camera moves against those asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cineeval.brief.model import AskedMove, ShotRequest
from cineeval.measure.analysis import Camera, CameraSpan, Shot
from cineeval.measure.features.camera import SPEED_UNIT_S
from cineeval.phrases import clock
from cineeval.score.rules.beats import BeatPlace, places_asking_for, spans_in
from cineeval.score.rules.check import ABSENT, MET, NEAR, OPPOSITE, PARTLY, Check
from cineeval.score.screening import Screening
from cineeval.score.spans import Span

# In the picture these look like other moves, so only their absence can be measured: a locked camera.
_UNMEASURABLE = ("orbit", "follow")
_REVERSE = {"left": "right", "right": "left", "up": "down", "down": "up", "in": "out", "out": "in"}
_SPEED_MARKS = {
    "slow": {"medium": NEAR, "fast": PARTLY},
    "medium": {"very_slow": NEAR, "fast": NEAR},
    "fast": {"slow": NEAR, "very_slow": PARTLY},
}
_HURRIED = ("medium", "fast")
_DRIFT_SPEED = 0.001  # diagonals per 1/24 s: what the method itself would call static
_SEEN_TRAVEL = 0.1  # diagonals: a camera that was to stay put, and goes this far, is seen to move
_MIN_MOVE_S = 1.0  # a move in a shorter shot is neither measured well nor missed
_MAX_HIDING_SHARE = 1 / 3  # of the time; in more, a move that was not found may still be there
_MAX_TOLD_SPANS = 4


def camera_checks(screening: Screening) -> Iterator[Check]:
    yield from _of_planned_shots(screening)
    yield from _of_the_video(screening)


def _of_planned_shots(screening: Screening) -> Iterator[Check]:
    is_one_take = len(screening.numbers) == 1 and not screening.is_required("shots")
    for delivery in screening.deliveries:
        # Shots that were merged share one measurement, in which their moves mix.
        together = [move for planned in delivery.planned for move in planned.moves]
        for planned in delivery.planned:
            for move in planned.moves:
                if delivery.numbers:
                    check = _check(screening, planned, move, together, delivery.numbers, delivery.span)
                    # Which part of merged shots was meant to move is not known. But one take may deliver a
                    # timed script, and must then have each move somewhere.
                    is_placed = len(delivery.planned) == 1 or (is_one_take and move != "static")
                    yield check if is_placed else replace(check, is_plain=False)
                else:
                    mark = None if move in _UNMEASURABLE else ABSENT
                    asked, found = _name_asked(screening, planned, move), screening.words.say("plan.missing")
                    yield Check(mark, asked, found, delivery.span, scope="missing")
            yield from _forbidden(screening, planned, planned.forbidden_moves, delivery.numbers)
            yield from _order(screening, planned, delivery.numbers)


def _of_the_video(screening: Screening) -> Iterator[Check]:
    expect = screening.brief.expect
    scripted = {
        number
        for each in screening.deliveries
        for number in each.numbers
        if any(shot.moves for shot in each.planned)
    }
    for move in filter(expect.moves.__contains__, expect.every_shot):  # a user may have struck one out
        for number in screening.numbers:
            if number not in scripted:
                check = _check(screening, expect, move, expect.moves, [number], screening.span_of([number]))
                yield replace(check, numbers=[number], scope="general")
    has_one_order = len(screening.numbers) == 1 and not any(shot.sequence for shot in screening.brief.plan)
    disorder = list(_order(screening, expect, screening.numbers)) if has_one_order else []
    for move in screening.unplanned("moves"):
        if move not in expect.every_shot or len(scripted) == len(screening.numbers):
            check = _check(screening, expect, move, expect.moves, screening.numbers, screening.whole)
            # A move that is plainly nowhere, or out of order, is one miss however many beats ask for it.
            is_told = check.is_plain or any(each.is_plain for each in disorder)
            yield from [check] if is_told else _in_its_beats(screening, move, check)
    yield from disorder
    # "No zoom" of the video at large yields to a shot that is planned to zoom.
    forbidden = [move for move in screening.unplanned("forbidden_moves") if move not in expect.moves]
    yield from _forbidden(screening, expect, forbidden, screening.numbers)


def _check(
    screening: Screening,
    look: ShotRequest,
    move: AskedMove,
    together: Sequence[str],
    numbers: Sequence[int],
    span: Span,
) -> Check:
    """One move, which any of these shots may deliver."""
    asked = _name_asked(screening, look, move)
    shots = {number: screening.shot(number) for number in numbers}
    named = numbers if len(shots) == 1 or len(shots) < len(screening.numbers) else ()
    if move in _UNMEASURABLE:
        if not all(_moves_in(shot.camera) == {"static"} for shot in shots.values()):
            return Check(None, asked, "", span)
        is_plain = move not in look.suggested and span[1] - span[0] >= _MIN_MOVE_S
        return Check(ABSENT, asked, screening.words.say("camera.is_static"), span, named, is_plain=is_plain)

    speed = look.speeds.get(move)
    # An orbit or a follow reads as a pan, so in the shot that it was asked of, a stronger pan is no fault.
    pans = ["left", "right"] if len(shots) == 1 and set(together) & set(_UNMEASURABLE) else []
    marks = {
        number: _mark(shot.camera, move, speed, [*together, *pans])
        for number, shot in shots.items()
        if shot.camera.move != "unknown"
    }
    best = max(marks.values(), default=ABSENT)
    if best >= PARTLY:
        hits = [number for number, mark in marks.items() if mark == best]
        hits = hits if best == MET else hits[:1]
        camera = shots[hits[0]].camera
        found = _name_found(screening, camera, with_speed=bool(speed) or move == "static")
        if best < MET and move in camera.moves and camera.move not in (move, *together, *pans, "handheld"):
            main = _name_move(screening, camera.move, None)
            found = screening.words.say("camera.weaker", move=_name_move(screening, move, None), main=main)
        return Check(best, asked, found, screening.span_of(hits), hits)

    unknown_s = sum(shot.duration for number, shot in shots.items() if number not in marks)
    if not marks or 2 * unknown_s >= span[1] - span[0]:
        return Check(None, asked, "", span)
    if move == "static" and len(shots) == 1 and set(together) != {"static"}:
        # A hold beside a move may be too brief to be a span of its own.
        return Check(None, asked, "", span)
    is_plain = move not in look.suggested and _is_plainly_missed(move, together, list(shots.values()))
    if len(shots) == 1:
        found = _name_found(screening, shots[numbers[0]].camera)
    else:
        others = (screening.words.term("move", shots[number].camera.move) for number in marks)
        found = screening.words.say("camera.nowhere", moves=screening.words.listed(others))
    return Check(best, asked, found, span, named, is_plain=is_plain)


def _in_its_beats(screening: Screening, move: AskedMove, anywhere: Check) -> list[Check]:
    """A miss for each beat that is plainly without the move. `anywhere` stands for the other beats."""
    places = [] if move in ("static", "handheld") else places_asking_for(move, screening)
    missed = [
        _missed_beat(screening, move, anywhere.asked, place)
        for place in places
        if _is_plainly_missed_round(screening, move, place)
    ]
    return missed if missed and len(missed) == len(places) else [*missed, anywhere]


def _missed_beat(screening: Screening, move: AskedMove, asked: str, place: BeatPlace) -> Check:
    if any(span.move == _REVERSE.get(move) for span, _ in spans_in(screening, place.around)):
        mark, found = OPPOSITE, _name_move(screening, _REVERSE[move], None)
    else:
        mark, found = ABSENT, screening.words.say("camera.is_static")
    numbers = [screening.number_at(sum(place.own) / 2)]
    return Check(mark, asked, found, place.own, numbers, is_plain=screening.is_required(move))


def _is_plainly_missed_round(screening: Screening, move: AskedMove, place: BeatPlace) -> bool:
    """Whether the camera is locked or reversed all round a beat, and the move can be nowhere near it."""
    against = ("static", _REVERSE.get(move))
    wrong = sum(share for span, share in spans_in(screening, place.around) if span.move in against)
    if place.own[1] - place.own[0] < _MIN_MOVE_S or wrong <= 1 - _MAX_HIDING_SHARE:
        return False
    nearby = list(spans_in(screening, place.nearby))
    made = {each for span, _ in nearby for each in (span.move, *span.moves)}
    if move in made or (move in _UNMEASURABLE and made != {"static"}):
        return False
    legible = sum(
        share for span, share in nearby if span.move != "handheld" and span.speed_class not in _HURRIED
    )
    return legible > 1 - _MAX_HIDING_SHARE


def _is_plainly_missed(move: str, together: Sequence[str], shots: Sequence[Shot]) -> bool:
    """Whether a viewer would see that none of these shots has the move."""
    if move == "static":
        return all(map(_is_seen_to_move, shots))
    if move == "handheld" or max(shot.duration for shot in shots) < _MIN_MOVE_S:
        return False
    # A swaying or hurrying camera hides a lesser move from the measurement, and so does an orbit.
    hiding = [
        shot
        for shot in shots
        if _moves_in(shot.camera) & {"handheld", "unknown"}
        or shot.camera.speed_class in _HURRIED
        or (shot.camera.move != "static" and _REVERSE.get(move) != shot.camera.move and "orbit" in together)
    ]
    return sum(shot.duration for shot in hiding) < _MAX_HIDING_SHARE * sum(shot.duration for shot in shots)


def _is_seen_to_move(shot: Shot) -> bool:
    speed = shot.camera.speed or 0
    is_going = shot.camera.move not in ("static", "handheld") and speed >= _DRIFT_SPEED
    return is_going and speed * shot.duration / SPEED_UNIT_S >= _SEEN_TRAVEL


def _moves_in(camera: Camera) -> set[str]:
    return {move for part in _parts(camera) for move in (part.move, *part.moves)}


def _parts(camera: Camera) -> list[Camera | CameraSpan]:
    return [camera, *camera.spans]


def _mark(camera: Camera, move: str, speed: str | None, together: Sequence[str]) -> int:
    if move == "static":
        if camera.move == "static" or (set(together) != {"static"} and "static" in _moves_in(camera)):
            return MET
        if camera.move == "handheld":
            return ABSENT
        return PARTLY if camera.speed is not None and camera.speed < _DRIFT_SPEED else OPPOSITE
    if move not in _moves_in(camera):
        return OPPOSITE if _REVERSE.get(move) in _moves_in(camera) else ABSENT
    if move == "handheld":
        return MET
    return max(
        min(
            MET if part.move in (*together, "handheld") else NEAR,
            _SPEED_MARKS[speed].get(part.speed_class or "", MET) if speed else MET,
        )
        for part in _parts(camera)
        if move in (part.move, *part.moves)
    )


def _order(screening: Screening, look: ShotRequest, numbers: Sequence[int]) -> Iterator[Check]:
    """A miss if the moves are there, but in another order. One that is absent has a check of its own."""
    spans = [span for number in numbers for span in screening.shot(number).camera.spans]
    present = [move for move in look.sequence if any(move in (span.move, *span.moves) for span in spans)]
    left = spans
    for move in present:
        first = next((at for at, span in enumerate(left) if move in (span.move, *span.moves)), len(left))
        left = left[first:]
    if present and not left:
        then, request = screening.words.say("join.then"), ShotRequest()
        asked = then.join(_name_asked(screening, request, move) for move in look.sequence)
        found = then.join(_name_span(screening, span) for span in spans if span.move != "unknown")
        # A hold in the wrong place is no different move, and a move asked twice may have run together.
        moves = [move for move in present if move != "static"]
        is_plain = set(moves).isdisjoint(look.suggested) and len(set(moves)) == len(present)
        mark = ABSENT if is_plain else NEAR
        yield Check(mark, asked, found, screening.span_of(numbers), numbers, is_plain=is_plain)


def _forbidden(
    screening: Screening, look: ShotRequest, moves: Sequence[str], numbers: Sequence[int]
) -> Iterator[Check]:
    """A ban that is kept earns nothing, or a long negative prompt would outweigh what was asked for."""
    # An orbit or a follow that was asked for reads as a pan or a zoom.
    is_firm = "forbidden_moves" not in look.suggested and set(look.moves).isdisjoint(_UNMEASURABLE)
    for move in moves:
        asked = screening.words.say("camera.forbidden", move=screening.words.term("move", move))
        for number in numbers:
            camera = screening.shot(number).camera
            if move in (camera.move, *camera.moves):
                found = _name_found(screening, camera)
                mark = OPPOSITE if move == camera.move else PARTLY
                is_plain = is_firm and mark == OPPOSITE and _is_seen_to_move(screening.shot(number))
                span = screening.span_of([number])
                yield Check(mark, asked, found, span, [number], scope="general", is_plain=is_plain)


def _name_asked(screening: Screening, look: ShotRequest, move: AskedMove) -> str:
    if move in ("static", "handheld", *_UNMEASURABLE):
        return screening.words.say(f"camera.{move}")
    return _name_move(screening, move, look.speeds.get(move))


def _name_found(screening: Screening, camera: Camera, *, with_speed: bool = False) -> str:
    if camera.move == "static":
        return screening.words.say("camera.is_static")
    spans = [span for span in camera.spans if span.move != "unknown"]
    if 1 < len(spans) <= _MAX_TOLD_SPANS:
        return screening.words.say("join.then").join(_name_span(screening, span) for span in spans)
    speed = camera.speed_class if with_speed else None
    return screening.words.listed(
        screening.words.say("camera.handheld")
        if move == "handheld"
        else _name_move(screening, move, speed if move == camera.move else None)
        for move in (camera.move, *camera.moves)
    )


def _name_span(screening: Screening, span: CameraSpan) -> str:
    is_named = span.move in ("static", "handheld")
    move = screening.words.say(f"camera.{span.move}") if is_named else _name_move(screening, span.move, None)
    return screening.words.say("camera.from", move=move, start=clock(span.start_time))


def _name_move(screening: Screening, move: str, speed: str | None) -> str:
    if speed:
        return screening.words.say(
            "camera.move_at",
            move=screening.words.term("move", move),
            speed=screening.words.term("speed", speed),
        )
    return screening.words.say("camera.move", move=screening.words.term("move", move))
