"""A report as one page that needs nothing but the video, and does without that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cineeval.report.headline import headline_of
from cineeval.report.links import video_links
from cineeval.report.page import render_page
from cineeval.report.reading import reading_of
from cineeval.report.thumbnails import ReferenceImages, Thumbnails, data_url, shrunk, strip_times
from cineeval.report.timeline import lay_out_timeline
from cineeval.report.wording import ReportWording
from cineeval.score.result import Report

# A time as the report writes it (0:04.5) or as the judge sees it (t=4.500s). A bare "4 s" may be a length.
_TIME = re.compile(
    r"(?<![\d:.])(\d{1,3}):([0-5]\d(?:\.\d{1,3})?)(?![\d:])|\bt=(\d{1,5}(?:\.\d{1,3})?)s", re.ASCII
)
_STILL = re.compile(r'<image id="still-[^>]* href="(data:image/jpeg;base64,[\w+/=]+)"')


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


def saved_stills(page: Path) -> list[str]:
    """The data URLs of the stills in a saved report.html, in time order. They outlast the video."""
    try:
        return _STILL.findall(page.read_text(encoding="utf-8", errors="replace"))
    except OSError:
        return []


@dataclass(frozen=True)
class Playback:
    """What the player knows of the video's file. Frames in memory or a folder of pictures have none."""

    links: Sequence[str] = ()
    size_bytes: int = 0  # tells the file again when a reader picks it
    origin_s: float = 0.0

    @classmethod
    def of(cls, video: Path | None, page_dir: Path, origin_s: float) -> Self:
        if video is None or video.is_dir():
            return cls()
        size_bytes = video.stat().st_size if video.is_file() else 0
        # A browser moves a negative start up to zero.
        return cls(video_links(video, page_dir), size_bytes, max(origin_s, 0.0))


def render_html(
    report: Report,
    playback: Playback | None = None,
    thumbnails: Thumbnails | None = None,
    references: ReferenceImages | None = None,
    *,
    in_batch: bool = False,
) -> str:
    say, references = ReportWording(report), references or ReferenceImages()
    return render_page(
        "report/report.html.j2",
        lang=report.lang,
        title=say.title(),
        report=report,
        say=say,
        reading=reading_of(report.brief, say) if report.brief else [],
        headline=headline_of(say),
        analysis=report.analysis,
        timeline=lay_out_timeline(report, report.analysis) if report.analysis else None,
        thumbnails=thumbnails or Thumbnails(report, ()),
        references=references,
        strip_times=strip_times,
        split_at_times=split_at_times,
        data_url=data_url,
        shrunk=shrunk,
        playback=playback or Playback(),
        in_batch=in_batch,
    )
