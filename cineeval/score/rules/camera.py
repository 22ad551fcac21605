"""Camera moves against those asked for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cineeval.brief.model import AskedMove, Look
from cineeval.measure.analysis import Camera
from cineeval.score.alignment import Span
from cineeval.score.comparison import Comparison
from cineeval.score.rules.check import ABSENT, MET, NEAR, OPPOSITE, PARTLY, Check

# In the picture these look like a pan, or like no move at all.
_UNMEASURABLE = ("orbit", "follow")
_REVERSE = {"left": "right", "right": "left", "up": "down", "down": "up", "in": "out", "out": "in"}
_SPEED_MARKS = {
    "slow": {"medium": NEAR, "fast": PARTLY},
    "medium": {"very_slow": NEAR, "fast": NEAR},
    "fast": {"slow": NEAR, "very_slow": PARTLY},
}
_DRIFT_SPEED = 0.001  # diagonals per 1/24 s: what the method itself would call static


def camera_checks(comparison: Comparison) -> Iterator[Check]:
    expect = comparison.brief.expect
    for delivery in comparison.deliveries:
        # Shots that were merged share one measurement, in which their moves mix.
        together = [move for planned in delivery.planned for move in planned.moves]
        for planned in delivery.planned:
            for move in planned.moves:
                if delivery.numbers:
                    yield _check(comparison, planned, move, together, delivery.numbers, delivery.span)
                else:
                    mark = None if move in _UNMEASURABLE else ABSENT
                    asked, found = _name_asked(comparison, planned, move), comparison.say("plan.missing")
                    yield Check(mark, asked, found, delivery.span, scope="missing")
            yield from _forbidden(comparison, planned.forbidden_moves, delivery.numbers)
    scripted = {
        number
        for each in comparison.deliveries
        for number in each.numbers
        if any(shot.moves for shot in each.planned)
    }
    for move in filter(expect.moves.__contains__, expect.every_shot):  # a user may have struck one out
        for number in comparison.numbers:
            if number not in scripted:
                check = _check(comparison, expect, move, expect.moves, [number], comparison.span_of([number]))
                yield replace(check, numbers=[number], scope="general")
    for move in comparison.unplanned("moves"):
        if move not in expect.every_shot or len(scripted) == len(comparison.numbers):
            yield _check(comparison, expect, move, expect.moves, comparison.numbers, comparison.whole)
    # "No zoom" of the video at large yields to a shot that is planned to zoom.
    forbidden = [move for move in comparison.unplanned("forbidden_moves") if move not in expect.moves]
    yield from _forbidden(comparison, forbidden, comparison.numbers)


def _check(
    comparison: Comparison,
    look: Look,
    move: AskedMove,
    together: Sequence[str],
    numbers: Sequence[int],
    span: Span,
) -> Check:
    """One move, which any of these shots may deliver."""
    asked = _name_asked(comparison, look, move)
    shots = {number: comparison.shot(number) for number in numbers}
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
        found = _name_found(comparison, camera, with_speed=bool(speed) or move == "static")
        if best < MET and move in camera.moves and camera.move not in (move, *together, *pans, "handheld"):
            main = _name_move(comparison, camera.move, None)
            found = comparison.say("camera.weaker", move=_name_move(comparison, move, None), main=main)
        return Check(best, asked, found, comparison.span_of(hits), hits)

    unknown_s = sum(shot.duration for number, shot in shots.items() if number not in marks)
    # A shot is measured as a whole, so a hold before a move, or a move and its return, does not show.
    hidden = _REVERSE.get(move) in together or (move == "static" and set(together) != {"static"})
    if not marks or 2 * unknown_s >= span[1] - span[0] or (hidden and len(shots) == 1):
        return Check(None, asked, "", span)
    if len(shots) == 1:
        return Check(best, asked, _name_found(comparison, shots[numbers[0]].camera), span, numbers)
    others = comparison.listed(comparison.term("move", shots[number].camera.move) for number in marks)
    found = comparison.say("camera.nowhere", moves=others)
    return Check(best, asked, found, span, () if len(shots) == len(comparison.numbers) else numbers)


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


def _forbidden(comparison: Comparison, moves: Sequence[str], numbers: Sequence[int]) -> Iterator[Check]:
    """A ban that is kept earns nothing, or a long negative prompt would outweigh what was asked for."""
    for move in moves:
        name = comparison.term("move", move)
        for number in numbers:
            camera = comparison.shot(number).camera
            if move in (camera.move, *camera.moves):
                asked, found = comparison.say("camera.forbidden", move=name), _name_found(comparison, camera)
                mark = OPPOSITE if move == camera.move else PARTLY
                yield Check(mark, asked, found, comparison.span_of([number]), [number], scope="general")


def _name_asked(comparison: Comparison, look: Look, move: AskedMove) -> str:
    if move in ("static", "handheld", *_UNMEASURABLE):
        return comparison.say(f"camera.{move}")
    return _name_move(comparison, move, look.speeds.get(move))


def _name_found(comparison: Comparison, camera: Camera, *, with_speed: bool = False) -> str:
    if camera.move == "static":
        return comparison.say("camera.is_static")
    speed = camera.speed_class if with_speed else None
    return comparison.listed(
        comparison.say("camera.handheld")
        if move == "handheld"
        else _name_move(comparison, move, speed if move == camera.move else None)
        for move in (camera.move, *camera.moves)
    )


def _name_move(comparison: Comparison, move: str, speed: str | None) -> str:
    if speed:
        return comparison.say(
            "camera.move_at", move=comparison.term("move", move), speed=comparison.term("speed", speed)
        )
    return comparison.say("camera.move", move=comparison.term("move", move))
