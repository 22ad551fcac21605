"""`python -m bench.accuracy`: measure accuracy and print the manual's tables."""

import re
from pathlib import Path

import click

from bench.accuracy.tables import TABLES, Material


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(TABLES)))
@click.option(
    "--footage",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Clips of one shot each, or any clips with a manifest.json. Without it, shots are rendered.",
)
@click.option(
    "--generated",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Labelled clips that real generators made, in pairs/, long/ and rated/.",
)
@click.option(
    "--suites",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The prompt files of VBench and EvalCrafter.",
)
@click.option("--count", type=click.IntRange(12), default=420, show_default=True, help="Generated clips.")
@click.option("--seed", type=click.IntRange(0), default=100, show_default=True)
@click.option(
    "--write",
    "page",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Markdown page in which to replace the tables, such as docs/accuracy.md.",
)
def main(
    names: tuple[str, ...],
    footage: Path | None,
    generated: Path | None,
    suites: Path | None,
    count: int,
    seed: int,
    page: Path | None,
) -> None:
    """Run the named tables, or all of them."""
    material = Material(footage, count, seed, generated, suites)
    for name in names or TABLES:
        table = TABLES[name](material)
        click.echo(f"{table}\n")
        if page:
            before, rest = page.read_text("utf-8").split(f"<!-- {name} -->\n")
            after = re.sub(r"\A(\|.*\n)*", "", rest)
            page.write_text(f"{before}<!-- {name} -->\n{table}\n{after}", "utf-8")


if __name__ == "__main__":
    main()
