"""Camera moves against those asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cineeval.brief.model import AskedMove, ShotRequest
from cineeval.measure.analysis import Camera
from cineeval.score.plan.alignment import Span
from cineeval.score.rules.check import ABSENT, MET, NEAR, OPPOSITE, PARTLY, Check
from cineeval.score.screening import Screening

# In the picture these look like a pan, or like no move at all.
_UNMEASURABLE = ("orbit", "follow")
_REVERSE = {"left": "right", "right": "left", "up": "down", "down": "up", "in": "out", "out": "in"}
_SPEED_MARKS = {
    "slow": {"medium": NEAR, "fast": PARTLY},
    "medium": {"very_slow": NEAR, "fast": NEAR},
    "fast": {"slow": NEAR, "very_slow": PARTLY},
}
_DRIFT_SPEED = 0.001  # diagonals per 1/24 s: what the method itself would call static


def camera_checks(screening: Screening) -> Iterator[Check]:
    expect = screening.brief.expect
    for delivery in screening.deliveries:
        # Shots that were merged share one measurement, in which their moves mix.
        together = [move for planned in delivery.planned for move in planned.moves]
        for planned in delivery.planned:
            for move in planned.moves:
                if delivery.numbers:
                    yield _check(screening, planned, move, together, delivery.numbers, delivery.span)
                else:
                    mark = None if move in _UNMEASURABLE else ABSENT
                    asked, found = _name_asked(screening, planned, move), screening.words.say("plan.missing")
                    yield Check(mark, asked, found, delivery.span, scope="missing")
            yield from _forbidden(screening, planned.forbidden_moves, delivery.numbers)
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
    for move in screening.unplanned("moves"):
        if move not in expect.every_shot or len(scripted) == len(screening.numbers):
            yield _check(screening, expect, move, expect.moves, screening.numbers, screening.whole)
    # "No zoom" of the video at large yields to a shot that is planned to zoom.
    forbidden = [move for move in screening.unplanned("forbidden_moves") if move not in expect.moves]
    yield from _forbidden(screening, forbidden, screening.numbers)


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
    speed = look.speeds.get(move)
    # An orbit or a follow reads as a pan, so in the shot that it was asked of, a stronger pan is no fault.
    pans = ["left", "right"] if len(shots) == 1 and set(together) & set(_UNMEASURABLE) else []
    marks = {
        number: _mark(shot.camera, move, speed, [*together, *pans])
        for number, shot in shots.items()
        if shot.camera.move != "unknown"
    }
    best = max(marks.values(), default=ABSENT)
    if move in _UNMEASURABLE:
        return Check(None, asked, "", span)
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
    # A shot is measured as a whole, so a hold before a move, or a move and its return, does not show.
    hidden = _REVERSE.get(move) in together or (move == "static" and set(together) != {"static"})
    if not marks or 2 * unknown_s >= span[1] - span[0] or (hidden and len(shots) == 1):
        return Check(None, asked, "", span)
    if len(shots) == 1:
        return Check(best, asked, _name_found(screening, shots[numbers[0]].camera), span, numbers)
    others = screening.words.listed(
        screening.words.term("move", shots[number].camera.move) for number in marks
    )
    found = screening.words.say("camera.nowhere", moves=others)
    return Check(best, asked, found, span, () if len(shots) == len(screening.numbers) else numbers)


def _mark(camera: Camera, move: str, speed: str | None, together: Sequence[str]) -> int:
    if move == "static":
        if camera.move in ("static", "handheld"):
            return MET if camera.move == "static" else ABSENT
        return PARTLY if camera.speed is not None and camera.speed < _DRIFT_SPEED else OPPOSITE
    if move not in (camera.move, *camera.moves):
        return OPPOSITE if _REVERSE.get(move) in (camera.move, *camera.moves) else ABSENT
    if move == "handheld":
        return MET
    leads = camera.move in (*together, "handheld")
    speed_mark = _SPEED_MARKS[speed].get(camera.speed_class or "", MET) if speed else MET
    return min(MET if leads else NEAR, speed_mark)


def _forbidden(screening: Screening, moves: Sequence[str], numbers: Sequence[int]) -> Iterator[Check]:
    """A ban that is kept earns nothing, or a long negative prompt would outweigh what was asked for."""
    for move in moves:
        name = screening.words.term("move", move)
        for number in numbers:
            camera = screening.shot(number).camera
            if move in (camera.move, *camera.moves):
                asked, found = (
                    screening.words.say("camera.forbidden", move=name),
                    _name_found(screening, camera),
                )
                mark = OPPOSITE if move == camera.move else PARTLY
                yield Check(mark, asked, found, screening.span_of([number]), [number], scope="general")


def _name_asked(screening: Screening, look: ShotRequest, move: AskedMove) -> str:
    if move in ("static", "handheld", *_UNMEASURABLE):
        return screening.words.say(f"camera.{move}")
    return _name_move(screening, move, look.speeds.get(move))


def _name_found(screening: Screening, camera: Camera, *, with_speed: bool = False) -> str:
    if camera.move == "static":
        return screening.words.say("camera.is_static")
    speed = camera.speed_class if with_speed else None
    return screening.words.listed(
        screening.words.say("camera.handheld")
        if move == "handheld"
        else _name_move(screening, move, speed if move == camera.move else None)
        for move in (camera.move, *camera.moves)
    )


def _name_move(screening: Screening, move: str, speed: str | None) -> str:
    if speed:
        return screening.words.say(
            "camera.move_at",
            move=screening.words.term("move", move),
            speed=screening.words.term("speed", speed),
        )
    return screening.words.say("camera.move", move=screening.words.term("move", move))
