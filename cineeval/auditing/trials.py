"""Making the twins of one clip, and the questions to put about each."""

import io
import tempfile
import wave
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np

from cineeval.auditing.twins import CannotApply, Twin, other_story, spoil
from cineeval.brief.model import Brief
from cineeval.errors import InputError
from cineeval.evaluation.prepare import OnProgress, prepare
from cineeval.evaluation.prepared import Prepared
from cineeval.evaluation.settings import Settings
from cineeval.media.audio import wav_bytes
from cineeval.media.probing import probe
from cineeval.media.rewrite import Samples, store_frames, write_mp4
from cineeval.media.source import Source
from cineeval.phrases import phrase
from cineeval.rubric.schema import Expected, Rubric, TwinName
from cineeval.score.weights import choose_weights

# The clip is encoded seven times and judged eight. Ten seconds are enough for an audit.
MAX_DURATION_S = 300
MAX_FRAMES = 18_000
# For a rubric with no [audit] table: the faults that any rubric should mind somewhere.
GENERAL_TWINS: tuple[TwinName, ...] = ("freeze", "blur", "other_story")
ORIGINAL = "original"


@dataclass(frozen=True)
class Trial:
    twin: Twin
    expected: Expected  # of the dimensions that are asked about this clip


class Trials:
    """`original` has been through the same encoder as the twins, so that only the fault differs."""

    def __init__(
        self,
        clip: Twin,
        other_brief: Brief,
        rubric: Rubric,
        settings: Settings,
        folder: Path,
        on_progress: OnProgress | None,
    ) -> None:
        self._rubric, self._folder, self._on_progress = rubric, folder, on_progress
        # The gate would stop a spoilt clip before the judge had scored it.
        self._settings = replace(settings, gate=False, shots=None, fps=None)
        self._clip, self._other_brief = clip, other_brief
        self.files: dict[str, Path] = {}
        whole = self._prepare(ORIGINAL, clip)
        self.planned: dict[TwinName, Trial] = {}
        self.skipped: dict[TwinName, str] = {}  # why, in the report's language
        for name in get_args(TwinName):
            try:
                self.planned[name] = self._plan(name, whole)
            except CannotApply as cause:
                self.skipped[name] = phrase(f"audit.skipped.{cause}", settings.lang)
        lists = [trial.expected.drops + trial.expected.holds for trial in self.planned.values()]
        self.original = _asking(whole, {key for keys in lists for key in keys})

    def prepare(self, name: TwinName, dimensions: Collection[str] | None = None) -> Prepared:
        """Encode and measure one twin. Of its dimensions, only `dimensions` are asked, if given."""
        trial = self.planned[name]
        keys = {*trial.expected.drops, *trial.expected.holds}
        return _asking(self._prepare(name, trial.twin), keys if dimensions is None else keys & {*dimensions})

    def _prepare(self, name: str, twin: Twin) -> Prepared:
        if twin.brief is not self._clip.brief:
            self.files[name] = self.files[ORIGINAL]
        else:
            self.files[name] = self._folder / f"{name}.mp4"
            write_mp4(self.files[name], twin.pictures(), twin.durations_s.tolist(), twin.sound)
        return prepare(
            self.files[name],
            twin.brief,
            self._rubric,
            self._settings,
            dry_run=True,
            on_progress=self._on_progress,
        )

    def _plan(self, name: TwinName, original: Prepared) -> Trial:
        dimensions, screening = self._rubric.dimensions, original.screening
        general = Expected(drops=list(dimensions)) if name in GENERAL_TWINS else Expected()
        expected = self._rubric.audit.get(name, Expected()) if self._rubric.audit else general
        if not expected.drops:
            raise CannotApply("not_in_rubric")
        if name == "audio_shift" and not screening.has_sound:
            raise CannotApply("no_sound")
        if name == "audio_shift" and not self._settings.judge.audio_model:
            raise CannotApply("no_audio_judge")
        twin = spoil(name, self._clip, screening.analysis, self._other_brief)
        # On the rule-led path the judge is told the score to confirm, and could follow it blindfold.
        asked = {call.subject for call in original.calls if dimensions[call.subject].path != "rule_led"}
        drops = [k for k in expected.drops if k in asked and dimensions[k].rule not in twin.spared_rules]
        if not drops:
            raise CannotApply("no_dimension")
        return Trial(twin, Expected(drops=drops, holds=[key for key in expected.holds if key in asked]))


@contextmanager
def open_trials(
    video: Path,
    brief: Brief,
    other_brief: Brief | None,
    rubric: Rubric,
    settings: Settings,
    on_progress: OnProgress | None = None,
) -> Iterator[Trials]:
    """The twins' files last until the block ends."""
    choose_weights(rubric, settings.weights, settings.category, settings.custom_weights)  # refused early
    if other_brief is not None and other_brief.text == brief.text:
        raise InputError("--other-brief: is the same as the video's own brief")
    source = probe(video, settings.fps)
    if source.duration_s > MAX_DURATION_S or len(source.times_s) > MAX_FRAMES:
        raise InputError(
            f"{video}: is longer than an audit's limit of {MAX_DURATION_S // 60} minutes or "
            f"{MAX_FRAMES:,} frames; give a short clip of the same kind"
        )
    # A close crop is half as wide as the frame, and is sent at the full frame size.
    side_px = 2 * settings.judge.frame_size
    with store_frames(source, side_px) as store, tempfile.TemporaryDirectory(prefix="cineeval-") as folder:
        clip = Twin(store, np.arange(len(store)), store.durations_s, _sound_of(source), brief)
        other_brief = other_brief or other_story(brief, settings.lang)
        yield Trials(clip, other_brief, rubric, settings, Path(folder), on_progress)


def _sound_of(source: Source) -> Samples | None:
    if not source.has_audio:
        return None
    with wave.open(io.BytesIO(wav_bytes(source))) as wav:
        return np.frombuffer(wav.readframes(wav.getnframes()), np.int16)


def _asking(prepared: Prepared, dimensions: Collection[str]) -> Prepared:
    return replace(prepared, calls=[call for call in prepared.calls if call.subject in dimensions])
