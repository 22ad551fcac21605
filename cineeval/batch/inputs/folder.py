"""The clips of a folder as generators leave them, and what else lay there."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from pathlib import Path

from cineeval.batch.inputs.left_out import LeftOut
from cineeval.batch.inputs.listing import ListedItem
from cineeval.batch.marks import file_mark
from cineeval.batch.results import RESULTS_FILE, RUN_FILE
from cineeval.errors import InputError
from cineeval.files import printable
from cineeval.media.probing import is_picture_folder, is_video_file

_BRIEF_SUFFIXES = (".txt", ".md")
# Beside a video of the same name, these are its preview or its raw frames.
_LESSER_SUFFIXES = (".gif", ".webp", ".avif", ".apng", ".png", ".y4m")
_WITH_SOUND = "-audio"  # VideoHelperSuite saves x.mp4, and then x-audio.mp4


def list_folder(folder: Path, left_out: LeftOut, given: Collection[Path]) -> Iterator[ListedItem]:
    """Each clip, here or in a subfolder, with the brief of the same name. Hidden files are passed over.

    The files `given` serve the whole batch, so they are not left out, and no folder of them is a clip.
    """
    if _is_clip(folder):
        name = printable(folder.resolve().name)
        briefs = (f"../{folder.resolve().name}{suffix}" for suffix in _BRIEF_SUFFIXES)
        brief = next((each for each in briefs if (folder / each).is_file()), "")
        yield ListedItem(name, {"id": name, "video": ".", "brief": brief})
        return
    given_names = defaultdict[Path, set[str]](set)
    for file in given:
        given_names[file.parent.resolve()].add(file.name)
    for parent, names, picture_folders in _walk(folder, left_out, set(given_names)):
        listing = _Listing(parent, parent.relative_to(folder), names, picture_folders)
        yield from listing.clips(left_out, given_names[parent.resolve()])


def _is_clip(folder: Path) -> bool:
    """Pictures beside subfolders are no clip, or the subfolders' videos would go unseen."""
    return is_picture_folder(folder) and not any(
        path.is_dir() and not path.name.startswith(".") for path in folder.iterdir()
    )


def _walk(
    folder: Path, left_out: LeftOut, not_clips: Collection[Path]
) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Each folder once, with its files and its folders of pictures. Links come last, and so yield to it."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror})") from error

    seen, tops = set(folder.resolve().parents), deque([folder])
    while tops:
        for text, subfolders, names in os.walk(tops.popleft(), onerror=refuse):
            parent = Path(text)
            is_run = RUN_FILE in names and RESULTS_FILE in names and parent != folder
            if (is_repeat := parent.resolve() in seen) or is_run:
                if is_repeat:
                    left_out.add("linked_twice", parent.relative_to(folder))
                subfolders.clear()
                continue
            seen.add(parent.resolve())
            visible = sorted(name for name in subfolders if not name.startswith((".", "__MACOSX")))
            clips = {
                name
                for name in visible
                if os.access(parent / name, os.R_OK)
                and _is_clip(parent / name)
                and (parent / name).resolve() not in not_clips
            }
            subfolders[:] = [name for name in visible if name not in clips]
            tops += [parent / name for name in subfolders if (parent / name).is_symlink()]
            yield parent, [name for name in names if not name.startswith(".")], list(clips)


class _Listing:
    """One folder's files, sorted into clips."""

    def __init__(self, folder: Path, within: Path, names: list[str], picture_folders: list[str]) -> None:
        self._folder, self._within, self._picture_folders = folder, within, set(picture_folders)
        self._names, self._folded = set(names), {name.casefold(): name for name in names}
        self._by_stem = defaultdict[str, list[str]](list)
        for name in sorted(names + picture_folders, key=_natural_order):
            self._by_stem[name if name in self._picture_folders else Path(name).stem].append(name)

    def clips(self, left_out: LeftOut, given: set[str]) -> Iterator[ListedItem]:
        videos = {stem: self._videos(names) for stem, names in self._by_stem.items()}
        joined = {stem for stem in videos if videos[stem] and videos.get(stem + _WITH_SOUND)}
        joined = {stem for stem in joined if self._have_one_brief(stem, stem + _WITH_SOUND)}
        unused = (self._names | self._picture_folders) - given
        for stem in videos:
            if stem.endswith(_WITH_SOUND) and stem.removesuffix(_WITH_SOUND) in joined:
                continue
            stems = [stem + _WITH_SOUND, stem] if stem in joined else [stem]
            if stem.endswith(_WITH_SOUND) and not videos.get(stem.removesuffix(_WITH_SOUND), True):
                stems.append(stem.removesuffix(_WITH_SOUND))  # its silent twin was not kept
            kin = [name for each in stems for name in self._by_stem[each]]
            copies = [name for name in kin if name not in videos[stems[0]] and not _is_brief(name)]
            for video in videos[stems[0]]:
                brief = self._brief(*stems, video)
                unused -= {video, brief, *kin}
                yield self._entry(stem, video, brief, copies)
            for name in copies if videos[stem] else ():
                left_out.add("same_clip", self._within / name)
        for name in sorted(unused, key=_natural_order):
            # A generator that failed on a prompt leaves just its text, and the mean would quietly lack it.
            left_out.add("lone_text" if name.lower().endswith(".txt") else "not_video", self._within / name)

    def _videos(self, names: list[str]) -> list[str]:
        """Of the files with one stem. Two of equal standing, such as x.mp4 and x.mov, are both listed."""
        lesser = [name for name in names if name.lower().endswith(_LESSER_SUFFIXES)]
        files = [name for name in names if name not in self._picture_folders]
        return (
            [name for name in files if name not in lesser and is_video_file(self._folder / name)]
            or [name for name in names if name in self._picture_folders]
            or [name for name in lesser if is_video_file(self._folder / name)][:1]
        )

    def _brief(self, *stems: str) -> str:
        wanted = [stem + suffix for suffix in _BRIEF_SUFFIXES for stem in stems]
        found = (name if name in self._names else self._folded.get(name.casefold()) for name in wanted)
        return next(filter(None, found), "")

    def _have_one_brief(self, *stems: str) -> bool:
        return len({file_mark(self._folder / brief) for brief in map(self._brief, stems) if brief}) < 2

    def _entry(self, stem: str, video: str, brief: str, copies: list[str]) -> ListedItem:
        within = self._within
        cells = {"id": printable((within / stem).as_posix()), "video": str(within / video)}
        return ListedItem(
            printable((within / video).as_posix()),
            cells | ({"brief": str(within / brief)} if brief else {}),
            copies=tuple(str(within / name) for name in copies),
            may_be_photos=video in self._picture_folders,
        )


def _is_brief(name: str) -> bool:
    return name.lower().endswith(_BRIEF_SUFFIXES)


def _natural_order(name: str) -> list[str | int]:
    """clip2 before clip10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split(r"([0-9]+)", name))]
