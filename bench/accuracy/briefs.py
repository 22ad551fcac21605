"""The brief reader on published prompt suites.

`python -m bench.accuracy.briefs SUITES --seed N` prints a sample of what it reads in them, to be labelled.
"""

import csv
import json
import random
import re
from collections.abc import Iterator
from pathlib import Path

import click

from bench.accuracy.one_shot import Tally
from cineeval.brief.reader import parse_brief

KINDS = {
    **dict.fromkeys(("left", "right"), "pans"),
    **dict.fromkeys(("up", "down"), "tilts"),
    **dict.fromkeys(("in", "out"), "zooms"),
    "static": "static shots",
}
_VBENCH_LABEL = re.compile(r", (?:pan|tilt|zoom) (\w+)$|^In a (still) frame")
# EvalCrafter adds its label to a prompt as a clause, at either end.
_EVAL_LABEL = re.compile(r"(?:^|, )(?:camera pan from \w+ to (\w+)|zoom (in|out)|(still) camera)(?:,|$)")


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").splitlines()


def _move(label: re.Match[str]) -> str:
    return next(filter(None, label.groups())).replace("still", "static")


def labelled(suites: Path) -> Iterator[tuple[str, str]]:
    """Each prompt that its suite labels with a camera move, and that move."""
    for entry in json.loads((suites / "Camera_Motion.json").read_bytes()):
        if (move := entry["auxiliary_info"].split("_")[-1]) in KINDS:
            yield entry["prompt_en"], move
    translations = zip(*(_lines(suites / f"all_dimension{end}.txt") for end in ("", "_cn")), strict=True)
    for english, chinese in translations:
        if label := _VBENCH_LABEL.search(english):
            yield from ((prompt, _move(label)) for prompt in (english, chinese))
    for prompt in _lines(suites / "prompt700.txt"):
        if label := _EVAL_LABEL.search(prompt):
            yield prompt, _move(label)


def recall(suites: Path) -> Tally:
    """A prompt is read right if its label is the only move found."""
    marks: Tally = {}
    for prompt, move in labelled(suites):
        right, total = marks.get(KINDS[move], (0, 0))
        marks[KINDS[move]] = right + (parse_brief(prompt).expect.moves == [move]), total + 1
    return marks


def prompts(suites: Path) -> list[str]:
    found = [line for path in sorted(suites.glob("*.txt")) for line in _lines(path)]
    found += [row["prompt"] for row in csv.DictReader(_lines(suites / "MovieGenVideoBenchWithTag.csv"))]
    found += [json.loads(line)["video_prompt"] for line in _lines(suites / "MovieGenAudioBenchSfx.jsonl")]
    for name, key in ("Camera_Motion.json", "prompt_en"), ("motion_binding.json", "prompt"):
        found += [entry[key] for entry in json.loads((suites / name).read_bytes())]
    return [prompt for prompt in dict.fromkeys(found) if prompt.strip()]


@click.command()
@click.argument("suites", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--seed", type=int, required=True)
@click.option("--count", default=200, show_default=True)
def main(suites: Path, seed: int, count: int) -> None:
    """Print expectations with the words around them. `motion`, which most prompts have, is sampled apart."""
    read = [(prompt, source) for prompt in prompts(suites) for source in parse_brief(prompt).sources]
    for is_motion in (False, True):
        pool = [each for each in read if (each[1].field == "motion") == is_motion]
        click.echo(f"Seed {seed}: {count} of {len(pool)}")
        for prompt, source in random.Random(seed).sample(pool, count):
            before, words, after = prompt.partition(source.words)
            click.echo(f"{source.field}={source.value}\t{before[-50:]}[{words}]{after[:30]}")


if __name__ == "__main__":
    main()
