"""What every page shares: one escaping template environment, over `templates/base.html.j2`."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from cineeval import __version__
from cineeval.phrases import clock, phrase
from cineeval.report.radar import Series, lay_out_radar
from cineeval.report.wording import check_tone, score_text, score_tone, span_text


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("cineeval.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=clock, score=score_text, tone=score_tone, check_tone=check_tone)
    environment.globals.update(
        version=__version__, phrase=phrase, span=span_text, lay_out_radar=lay_out_radar, Series=Series
    )
    return environment


def render_page(template: str, /, **values: object) -> str:
    """Fill a template of `templates/`. Those that extend the base need `lang` and `title`."""
    return _environment().get_template(template).render(**values)
