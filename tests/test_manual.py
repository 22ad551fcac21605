"""The manual's links lead somewhere, and its options exist."""

import re
from pathlib import Path

import click
import pytest

from cineeval.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)


def prose(page):
    return FENCED.sub("", page.read_text("utf-8"))


def links(page):
    found = (link.partition("#") for link in re.findall(r"\]\(([^)]+)\)", prose(page)) if "://" not in link)
    return [((page.parent / file).resolve() if file else page, anchor) for file, _, anchor in found]


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options(command):
    """Its own, and those of its subcommands."""
    own = {name for parameter in command.params for name in parameter.opts}
    if not isinstance(command, click.Group):
        return own
    context = click.Context(command)
    return own.union(
        *(options(command.get_command(context, name)) for name in command.list_commands(context))
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links(page)
        if not file.is_file() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - {file for file, _ in links(ROOT / "README.md")} == {ROOT / "README.md"}


def test_every_option_is_in_the_manual():
    manual = "\n".join(page.read_text("utf-8") for page in PAGES if page.parent != ROOT)
    named = set(re.findall(r"--[a-z][a-z-]*", manual))
    assert {name for name in options(main) if name.startswith("--")} - named <= {"--version"}


def test_the_commands_shown_have_the_options_shown():
    manual = "\n".join(page.read_text("utf-8") for page in PAGES)
    shown = re.findall(r"\bcineeval ([a-z]+)([^`\n]*)", "\n".join(FENCED.findall(manual)))
    assert len(shown) > 20
    for name, rest in shown:
        command = main.get_command(click.Context(main), name)
        assert command and set(re.findall(r" (--[a-z-]+)", rest)) <= options(command), f"{name}{rest}"
