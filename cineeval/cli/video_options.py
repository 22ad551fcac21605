"""The option that every command with a VIDEO takes."""

import click

fps_option = click.option(
    "--fps", type=float, metavar="RATE", help="The frame rate of a folder of pictures.  [default: 24]"
)
