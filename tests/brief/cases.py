"""The cases in `cases/*.txt`, each a line of `answer :: brief`, with \\n and \\t as in Python.

An answer lists `field=value` for all that the brief asks of the core fields; any left out must be empty.
The other fields are checked where an answer names them. The answers are model-labelled.
"""

from pathlib import Path

from cineeval.brief.model import Module
from cineeval.brief.quotes import range_text, value_text

CORE = ("modules", "shots", "moves", "transitions", "pace", "temperature", "key", "depth", "silent")


def load_cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            answer, text = line.split("::", 1)
            named = dict(
                item.split("=") for item in answer.replace("=all", "=" + ",".join(Module.__args__)).split()
            )
            wanted = {field: set(filter(None, values.split(","))) for field, values in named.items()}
            yield (
                f"{path.stem}:{number}",
                text.strip().replace("\\n", "\n").replace("\\t", "\t"),
                dict.fromkeys(CORE, frozenset()) | wanted,
            )


def reading(brief, fields):
    """What was read for each of `fields`, spelled as the answers are."""
    found = brief.expect.model_dump() | {
        "modules": list(brief.modules),
        "shots": brief.expect.shots and range_text(brief.expect.shots),
        "duration": brief.expect.duration and f"{brief.expect.duration:g}",
        "aspect": brief.expect.aspect and value_text("aspect", brief.expect.aspect),
        "sequence": ">".join(brief.expect.sequence),
        "speeds": [f"{move}:{speed}" for move, speed in brief.expect.speeds.items()],
        "plan": len(brief.plan),
    }
    return {
        field: set(value)
        if isinstance(value := found[field], list)
        else {str(value).lower()}
        if value
        else set()
        for field in fields
    }
