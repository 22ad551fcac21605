import shlex

import click
import pytest

from cineeval.cli import main
from tests.commands import run

CONTEXT = click.Context(main)


@pytest.mark.parametrize("name", main.list_commands(CONTEXT))
def test_help_has_an_example_whose_options_exist(name):
    text = run(name, "--help").stdout
    lines = text.partition("Example")[2].replace("\\\n", " ").splitlines()
    examples = [shlex.split(line) for line in lines if line.strip().startswith(f"cineeval {name}")]
    assert examples
    for words in examples:
        command, arguments = main, words[1:]
        while isinstance(command, click.Group):
            command = command.get_command(CONTEXT, arguments.pop(0))
        # Raises on an option that is unknown or lacks its value.
        command.make_parser(CONTEXT).parse_args([*arguments, "--json"])
