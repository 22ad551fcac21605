"""A report as one page that needs nothing but the video, and does without that."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from cineeval.media.stills import Still
from cineeval.report.page import render_page
from cineeval.report.thumbnails import Thumbnails, strip_times
from cineeval.report.timeline import lay_out_timeline
from cineeval.report.wording import ReportWording
from cineeval.score.result import Report

# A time as the report writes it (0:04.5) or as the judge sees it (t=4.500s). A bare "4 s" may be a length.
_TIME = re.compile(
    r"(?<![\d:.])(\d{1,3}):([0-5]\d(?:\.\d{1,3})?)(?![\d:])|\bt=(\d{1,5}(?:\.\d{1,3})?)s", re.ASCII
)


def split_at_times(text: str, duration_s: float) -> Iterator[tuple[str, float | None]]:
    """`text` in pieces, each with the moment of the video that it names, if it names one."""
    done = 0
    for match in _TIME.finditer(text):
        time_s = float(match[3]) if match[3] else 60 * int(match[1]) + float(match[2])
        if time_s <= round(duration_s, 1):
            yield text[done : match.start()], None
            yield match[0], time_s
            done = match.end()
    yield text[done:], None


def video_links(video: Path, page_dir: Path) -> list[str]:
    """Where the page looks for the video: where it is now, then beside the page, as when both are sent."""
    paths = [video.name]
    with suppress(ValueError):  # on Windows there is no path from one drive to another
        paths.insert(0, Path(os.path.relpath(video.resolve(), page_dir.resolve())).as_posix())
    return [quote(os.fsencode(path)) for path in dict.fromkeys(paths)]


def render_html(
    report: Report, videos: Sequence[str] = (), stills: Iterable[Still] = (), origin_s: float = 0.0
) -> str:
    say = ReportWording(report)
    return render_page(
        "report/report.html.j2",
        lang=report.lang,
        title=say.title(),
        report=report,
        say=say,
        analysis=report.analysis,
        timeline=lay_out_timeline(report, report.analysis) if report.analysis else None,
        thumbnails=Thumbnails(report, stills),
        strip_times=strip_times,
        split_at_times=split_at_times,
        videos=videos,
        origin_s=max(origin_s, 0.0),  # a browser moves a negative start up to zero
    )
