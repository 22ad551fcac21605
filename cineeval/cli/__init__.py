"""The command line: argument parsing and printing only."""

import io
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from cineeval import __version__
from cineeval.cli import commands
from cineeval.cli.output import EXIT_INTERRUPTED, EXIT_REFUSED, escaped
from cineeval.errors import CineevalError
from cineeval.startup import start_quickly


class _Refusal(click.ClickException):
    exit_code = EXIT_REFUSED


class _Commands(click.Group):
    """Imports only the command that is run, and turns the product's own errors into one message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        command.short_help = (command.help or "").partition("\n")[0]  # whole, where click would cut it short
        return command

    def invoke(self, ctx: click.Context) -> Any:
        start_quickly()
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A name that the console cannot show must not fail a job that has been done.
            sys.stdout.reconfigure(errors="replace")
        try:
            return super().invoke(ctx)
        except CineevalError as error:
            raise _Refusal(escaped(str(error))) from error
        except click.UsageError as error:  # it quotes a surplus argument as it was typed
            if (message := escaped(error.format_message())) == error.format_message():
                raise
            raise click.UsageError(message, error.ctx) from error
        except BrokenPipeError:
            raise  # as after `| head`, which click ends quietly
        except OSError as error:  # such as a full disk
            raise _Refusal(escaped(str(error))) from error
        except KeyboardInterrupt:
            # Click would exit with 1, which here means a finished job.
            click.echo("Interrupted.", err=True)
            raise SystemExit(EXIT_INTERRUPTED) from None


@click.group("cineeval", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Evaluate AI-generated video against the brief it was made from.

    \b
    Example:
      cineeval evaluate clip.mp4 --brief brief.txt --out out
    """
