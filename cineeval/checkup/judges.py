"""Whether a judge answers and sees pictures, in a few small calls that are never cached."""

import io
import wave
from dataclasses import replace

from PIL import Image

from cineeval.checkup import CheckupLine
from cineeval.judge.calling.call_errors import CallError
from cineeval.judge.calling.server import Exchange, Server
from cineeval.judge.calling.wire import Attempt
from cineeval.judge.replies import read_answer
from cineeval.judge.settings import JudgeSettings
from cineeval.questions.question import Picture, Question, Sound

# Asked in the same words, a model that gets no picture cannot name each and not the other.
_COLOURS = {"red": (220, 20, 20), "blue": (20, 40, 220)}
_SIDE_PX = 224
_SOUND_RATE_HZ = 16_000
_RETRY_SECONDS = 5.0  # someone is waiting to hear what is wrong
_SYSTEM = (
    'Answer with one JSON object: {"analysis": "your answer", "evidence": [], "score": 3, "na_reason": null}'
)


async def check_judges(settings: JudgeSettings) -> dict[str, CheckupLine]:
    settings = replace(settings, retry_seconds=min(settings.retry_seconds, _RETRY_SECONDS))
    text = "What colour is this picture? Name it in English."
    questions = [Question(_SYSTEM, text, (_swatch(rgb),)) for rgb in _COLOURS.values()]
    answering, exchanges = await _ask(settings, questions)
    findings = {"judge": answering}
    if exchanges:
        findings["judge_sees_images"] = _sight(exchanges)
    if settings.audio_model:
        hearing = Question(_SYSTEM, "What do you hear?", sound=_silence())
        findings["audio_judge"], _ = await _ask(settings, [hearing])
    return findings


async def _ask(settings: JudgeSettings, questions: list[Question]) -> tuple[CheckupLine, list[Exchange]]:
    audio = questions[0].sound is not None
    server, endpoint = Server(settings, audio=audio), settings.endpoint(audio=audio)
    try:
        exchanges = [await server.exchange(each, Attempt(settings.max_reply_tokens)) for each in questions]
    except CallError as fault:
        return CheckupLine("failed", f"{endpoint.origin}: {server.failure(fault)}"), []
    finally:
        await server.close()
    answers = f"{endpoint.model} at {endpoint.origin} answers"
    try:
        read_answer(exchanges[-1].completion, questions[-1])
    except CallError as fault:
        return CheckupLine("warning", f"{answers}, but not as asked ({server.failure(fault)})"), exchanges
    return CheckupLine("ok", " ".join([f"{answers}.", *exchanges[-1].warnings])), exchanges


def _sight(exchanges: list[Exchange]) -> CheckupLine:
    for shown, exchange in zip(_COLOURS, exchanges, strict=True):
        words = "".join(char if char.isalpha() else " " for char in exchange.completion.text.lower()).split()
        if [name for name in _COLOURS if name in words] != [shown]:
            return CheckupLine(
                "warning", f"it did not call a {shown} picture {shown}, so it may not see images at all"
            )
    return CheckupLine("ok", f"it told a {' picture from a '.join(_COLOURS)} one")


def _swatch(rgb: tuple[int, int, int]) -> Picture:
    jpeg = io.BytesIO()
    Image.new("RGB", (_SIDE_PX, _SIDE_PX), rgb).save(jpeg, "JPEG")
    return Picture(jpeg.getvalue(), 0.0)


def _silence() -> Sound:
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, 2, _SOUND_RATE_HZ, 0, "NONE", ""))
        wav.writeframes(bytes(2 * _SOUND_RATE_HZ))
    return Sound(file.getvalue(), 0.0, 1.0)
