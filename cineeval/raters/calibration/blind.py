"""The page on which people rate a round's clips, and a folder of it that can be handed over."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

from cineeval.batch.results import ItemResult
from cineeval.errors import InputError
from cineeval.files import write_atomically, writing
from cineeval.phrases import Lang
from cineeval.raters.calibration.rounds import RoundRecord
from cineeval.raters.calibration.sheets import category_name, dimension_names, say
from cineeval.report.links import href
from cineeval.report.page import render_page

PAGE_FILE = "blind.html"
_COPIES_FOLDER = "clips"
_LINKS_FOLDER = "linked"
# A copy is named by a number: a path such as rejected/dress.mp4 could give its score away.
_COPY_NAME = re.compile(r"\d+(\.\w+)?")
# Browsers show these in an <img>, animated too, and none of them in a <video>.
_SHOWN_AS_PICTURES = {".jpg", ".jpeg", ".png", ".apng", ".gif", ".webp", ".avif", ".bmp"}
_EMBEDDED_SIDE_PX = 768


def write_blind_page(record: RoundRecord, items: Sequence[ItemResult], lang: Lang) -> Path:
    """In the round's folder, linked to the clips where they lie."""

    def link(file: Path) -> str:
        alias = hashlib.sha256(os.fsencode(file)).hexdigest()[:12]
        return href(file, record.path, f"{_LINKS_FOLDER}/{alias}{file.suffix}")

    write_atomically(record.path / PAGE_FILE, _render(record, items, link, lang))
    if (record.path / _LINKS_FOLDER).is_dir():  # its links name somebody's home, and the round goes into git
        write_atomically(record.path / _LINKS_FOLDER / ".gitignore", "*\n")
    return record.path / PAGE_FILE


def hand_over(record: RoundRecord, items: Sequence[ItemResult], out: Path, lang: Lang) -> Path:
    """The page with copies of its clips and photos, and nothing else. It replaces an earlier such folder."""
    files = [record.folder.resolve(path) for each in items for path in (each.video, *each.references)]
    if missing := [file for file in files if not file.exists()]:
        raise InputError(f"{missing[0]}: is no longer there, so it cannot be handed over")
    names = {
        file: f"{number}{'' if file.is_dir() else file.suffix}"
        for number, file in enumerate(dict.fromkeys(files), 1)
    }
    with writing(out):
        earlier = _earlier_copies(out)
        if not {each.resolve() for each in earlier}.isdisjoint(names):
            raise InputError(f"{out}: holds the round's own clips; hand over another folder")
        # First, so that a folder left half copied is known as one of these.
        page = _render(record, items, lambda file: quote(f"{_COPIES_FOLDER}/{names[file]}"), lang)
        write_atomically(out / PAGE_FILE, page)
        for copy in earlier:
            shutil.rmtree(copy) if copy.is_dir() else copy.unlink()
        (out / _COPIES_FOLDER).mkdir(exist_ok=True)
        for file, name in names.items():
            _copy(file, out / _COPIES_FOLDER / name)
    return out / PAGE_FILE


def _copy(source: Path, target: Path) -> None:
    """Of a folder only its frames: a report or notes may lie among them."""
    from cineeval.media.probing import picture_files

    if not source.is_dir():
        shutil.copyfile(source, target)
        return
    target.mkdir()
    for frame in picture_files(source):
        shutil.copyfile(frame, target / frame.name)


def _earlier_copies(out: Path) -> list[Path]:
    """Anything else in the folder could be somebody's scores, and is neither sent on nor deleted."""
    found = [path for path in [*out.glob("*"), *out.glob(f"{_COPIES_FOLDER}/*")] if path.name[0] != "."]
    copies = [path for path in found if path.parent != out and _COPY_NAME.fullmatch(path.name)]
    ours = {out / PAGE_FILE, out / _COPIES_FOLDER, *copies} if out / PAGE_FILE in found else set()
    if others := [path for path in found if path not in ours]:
        raise InputError(f"{out}: already has {others[0].name}; hand over a new or empty folder")
    return copies


def _render(record: RoundRecord, items: Sequence[ItemResult], link: Callable[[Path], str], lang: Lang) -> str:
    rubric, resolve = record.folder.rubric(), record.folder.resolve
    # A ruling on one of these very clips, in whatever round, would give its score away.
    hidden = {f"{entry.name}/{each.id}" for entry in record.folder.state.rounds for each in items}
    # Browsers keep scores by this, so that another day's round of the same name starts blank.
    clips = "\n".join(f"{each.id} {each.fingerprint}" for each in record.scans[0].results)
    return render_page(
        "raters/blind.html.j2",
        title=say(lang, "blind.title", round=record.name),
        lang=lang,
        say=partial(say, lang),
        store=hashlib.sha256(f"{record.name}\n{clips}".encode(errors="replace")).hexdigest()[:16],
        rubric=rubric,
        headings=dimension_names(rubric, lang),
        examples=[example for example in rubric.examples if example.item not in hidden],
        clips=[
            (each, link(resolve(each.video)), [_photo(resolve(photo), link) for photo in each.references])
            for each in items
        ],
        is_picture=lambda path: _is_shown_as_picture(resolve(path)),
        category_name=lambda category: category_name(rubric, category, lang),
    )


def _is_shown_as_picture(file: Path) -> bool:
    return file.suffix.lower() in _SHOWN_AS_PICTURES


def _photo(file: Path, link: Callable[[Path], str]) -> tuple[str, str]:
    """Its link, and what to show: the page holds a small copy of one that browsers cannot, such as a TIFF."""
    if not _is_shown_as_picture(file):
        from cineeval.media.pictures import jpeg_of, read_picture
        from cineeval.report.thumbnails import data_url

        with suppress(InputError):  # a photo that has gone keeps nobody from rating
            jpeg = jpeg_of(read_picture(file), _EMBEDDED_SIDE_PX)
            return link(file), data_url(jpeg)
    return link(file), link(file)
