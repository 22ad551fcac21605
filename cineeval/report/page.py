"""What every page shares: one escaping template environment, over `templates/base.html.j2`."""

from contextlib import suppress
from functools import cache
from importlib.resources import files

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from cineeval import __version__
from cineeval.phrases import clock, phrase
from cineeval.report.radar import Series, lay_out_radar
from cineeval.report.wording import check_tone, fault_name, percent_text, score_text, score_tone, span_text


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling a report's templates takes longer than measuring a short clip, so it is done once a user."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):  # a full or read-only disk only makes the next start slower
            super().dump_bytecode(bucket)


@cache
def _asset(name: str) -> Markup:
    """A style sheet or script of `templates/`, to go into a page as it is."""
    return Markup((files("cineeval.report") / "templates" / name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("cineeval.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    with suppress(OSError, RuntimeError):  # there is no temporary folder that is the user's alone
        environment.bytecode_cache = _CompiledTemplates(pattern=f"cineeval-{__version__}-%s.cache")
    environment.filters.update(
        clock=clock, percent=percent_text, score=score_text, tone=score_tone, check_tone=check_tone
    )
    environment.globals.update(
        version=__version__,
        asset=_asset,
        fault_name=fault_name,
        phrase=phrase,
        span=span_text,
        lay_out_radar=lay_out_radar,
        Series=Series,
    )
    return environment


def render_page(template: str, /, **values: object) -> str:
    """Fill a template of `templates/`. Those that extend the base need `lang` and `title`."""
    return _environment().get_template(template).render(**values)
