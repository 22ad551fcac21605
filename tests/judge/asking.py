"""Small questions, and a short way to put them to a scripted server."""

import asyncio
import io
from dataclasses import dataclass

from PIL import Image

from bench.scripted_judge import ScriptedJudge
from cineeval.judge.client import Judge
from cineeval.judge.settings import JudgeSettings
from cineeval.questions.question import Picture, Question, Sound
from cineeval.score.result import Usage

SOUND = Sound(b"RIFF and so on", 0.0, 4.0)


def jpeg(shade=0, size=(56, 28)):
    file = io.BytesIO()
    Image.new("L", size, shade).save(file, "JPEG")
    return file.getvalue()


def question(text="Score it", *, frames=3, shade=0, **fields):
    """Its frames are at 0.5 s, 1.5 s and so on. Questions of one shade share a prefix."""
    pictures = tuple(Picture(jpeg(shade), second + 0.5) for second in range(frames))
    return Question(**{"system": "Judge.", "text": f"{text} in JSON", "pictures": pictures} | fields)


def questions(count, *, prefixes=1, **fields):
    return [question(f"Question {n}", shade=n % prefixes, **fields) for n in range(count)]


def settings(url, **fields):
    return JudgeSettings(**{"model": "seer", "base_url": url, "retry_seconds": 0.3} | fields)


@dataclass
class Run:
    results: list
    usage: Usage
    stopped: object
    requests: list = None

    @property
    def result(self):
        (only,) = self.results
        return only


def ask(url, *asked, **fields):
    async def run():
        usage = Usage()
        async with Judge(settings(url, **fields)) as judge:
            results = await asyncio.gather(*(judge.ask(each, usage) for each in asked or [question()]))
            return Run(results, usage, judge.stopped)

    return asyncio.run(run())


def ask_script(script, *asked, latency=0.0, **fields):
    """Each script has a server of its own, and all are one judge."""
    with ScriptedJudge(script, latency=latency) as server:
        run = ask(server.url, *asked, **{"judge_id": "scripted"} | fields)
    run.requests = server.requests
    return run


def always(reply):
    return lambda request: reply


def at_first(*replies):
    """These replies in turn, then valid ones."""
    return lambda request: replies[request.number] if request.number < len(replies) else None
