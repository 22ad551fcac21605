import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

import cineeval

PACKAGE = Path(cineeval.__file__).parent


def entries(table, key):
    if any(isinstance(value, str) for value in table.values()):
        yield key, table
    else:
        for name, inner in table.items():
            yield from entries(inner, f"{key}.{name}")


PHRASES = {
    key: entry
    for path in (PACKAGE / "phrases").glob("*.toml")
    for key, entry in entries(tomllib.loads(path.read_text(encoding="utf-8")), path.stem)
}
# A key in full, or the end of one that a helper completes.
USE = re.compile(r"""\b(?:phrase|_?say|words)\(\s*f?["']([a-z_][\w.]*(?:\{\w+\}[\w.]*)*)["']""")


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_both_languages_have_the_same_placeholders():
    unlike = {
        key
        for key, entry in PHRASES.items()
        if set(entry) != {"en", "zh"} or placeholders(entry["en"]) != placeholders(entry["zh"])
    }
    assert unlike == set()


@pytest.mark.parametrize("suffix", ["py", "j2"])
def test_every_phrase_that_is_used_exists(suffix):
    paths = [path for path in PACKAGE.rglob(f"*.{suffix}") if path.relative_to(PACKAGE).parts[0] != "brief"]
    used = {key for path in paths for key in USE.findall(path.read_text(encoding="utf-8"))}
    known = "\n".join(PHRASES)
    patterns = {key: re.sub(r"\{.*?\}", ".+", re.sub(r"\.$", ".{}", key).replace(".", r"\.")) for key in used}
    assert len(used) > 30
    assert {key for key, each in patterns.items() if not re.search(rf"(^|\.){each}$", known, re.M)} == set()
