"""The command line, run in this process."""

from click.testing import CliRunner

from cineeval.cli import main


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
