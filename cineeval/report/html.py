"""A report as one page that needs nothing but the video, and does without that."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from cineeval.report.page import render_page
from cineeval.report.thumbnails import Still, Thumbnails, retake_time
from cineeval.report.timeline import lay_out_timeline
from cineeval.report.wording import Wording
from cineeval.score.result import Report


def video_links(video: Path, page_dir: Path) -> list[str]:
    """Where the page looks for the video: where it is now, then beside the page, as when both are sent."""
    paths = [video.name]
    with suppress(ValueError):  # on Windows there is no path from one drive to another
        paths.insert(0, Path(os.path.relpath(video.resolve(), page_dir.resolve())).as_posix())
    return [quote(os.fsencode(path)) for path in dict.fromkeys(paths)]


def render_html(report: Report, videos: Sequence[str] = (), stills: Iterable[Still] = ()) -> str:
    say = Wording(report)
    return render_page(
        "report.html.j2",
        lang=report.lang,
        title=say.title(),
        report=report,
        say=say,
        analysis=report.analysis,
        timeline=lay_out_timeline(report, report.analysis) if report.analysis else None,
        thumbnails=Thumbnails(report, stills),
        retake_time=retake_time,
        videos=videos,
    )
