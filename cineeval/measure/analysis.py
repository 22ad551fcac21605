"""The result of measuring a video, as `analyze --json` prints it.

Frames count from 0 in display order, ranges are half-open, and times are seconds from the first frame.
These are plain dataclasses so that measuring never pays for importing pydantic.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from cineeval.defect_types import AUDIBLE_SEAM, DEFECT_TYPES, RECURRENCE, DefectType
from cineeval.errors import InputError
from cineeval.files import read_text, require_format
from cineeval.media.notices import Notice
from cineeval.phrases import Lang, clock

FORMAT = 1
# Raised whenever a measurement changes, since results from different versions are not comparable.
ENGINE_VERSION = 2
# Ten thousand shots take about 20 MB.
MAX_FILE_BYTES = 256 * 2**20

Detector = Literal["default", "histogram", "scenedetect"]
Move = Literal["static", "left", "right", "up", "down", "in", "out", "roll", "handheld", "unknown"]
SpeedClass = Literal["static", "very_slow", "slow", "medium", "fast"]
TransitionType = Literal["cut", "dissolve", "fade", "other"]
Pace = Literal["long_take", "variable", "fast", "regular", "slow"]
Severity = Literal["minor", "major"]


@dataclass(frozen=True)
class Video:
    width: int
    height: int
    frames: int
    duration: float
    fps: float
    has_audio: bool
    # Left, top, right and bottom of the picture inside any black bars, as shares of the frame.
    picture_area: tuple[float, float, float, float] = (0.0, 0.0, 1.0, 1.0)
    missing: float = 0.0  # seconds that the file should hold, and that damage has taken
    timecode: str | None = None  # of the first frame, if the file has one: 01:00:00:00


@dataclass(frozen=True)
class CameraSpan:
    """A stretch of a shot in which the camera does one thing."""

    start_time: float
    end_time: float
    move: Move
    moves: list[Move]  # strongest first
    speed_class: SpeedClass | None


@dataclass(frozen=True)
class Camera:
    move: Move
    moves: list[Move]  # strongest first
    speed: float | None  # diagonals per 1/24 s
    speed_class: SpeedClass | None
    continuity: float | None
    spans: list[CameraSpan] = field(default_factory=list)  # of one shot, in order


@dataclass(frozen=True)
class Light:
    brightness: float
    red_blue_ratio: float
    global_contrast: float
    local_contrast: float
    light_ratio: float
    temperature: Literal["warm", "cool", "neutral"]
    key: Literal["high", "mid", "low"]
    quality: Literal["hard", "medium", "soft"]
    source: str  # the brightest ninth of the frame: top_left, top, ... center, ... bottom_right


@dataclass(frozen=True)
class Swatch:
    rgb: tuple[int, int, int]
    weight: float


@dataclass(frozen=True)
class Focus:
    grid: list[list[float]]  # 8x8 Laplacian variances
    cell: tuple[int, int]  # row and column of the sharpest
    depth: Literal["shallow", "deep"] | None  # None: too little detail to tell
    rack: bool


@dataclass(frozen=True)
class Composition:
    symmetry: float
    balance: float


@dataclass(frozen=True)
class Shot:
    start_frame: int
    end_frame: int
    start_time: float
    end_time: float
    key_frame: int  # the middle of the part that is clear of transitions; never a blank frame
    key_time: float
    camera: Camera
    light: Light
    palette: list[Swatch]
    dominant_hue: int | None  # 0-179, as in OpenCV; None for a grey picture
    focus: Focus
    composition: Composition

    @property
    def duration(self) -> float:
        return self.end_time - self.start_time


@dataclass(frozen=True)
class Overall:
    """The per-shot measurements, taken over the whole video."""

    camera: Camera
    light: Light
    palette: list[Swatch]
    dominant_hue: int | None
    focus: Focus
    composition: Composition


@dataclass(frozen=True)
class Transition:
    """Joins two shots. A cut starts and ends at the new shot's first frame."""

    type: TransitionType
    start_frame: int
    end_frame: int
    time: float  # where the new shot starts: the middle of a gradual transition
    start_time: float
    end_time: float


@dataclass(frozen=True)
class EdgeFade:
    type: Literal["fade_in", "fade_out"]
    start_time: float
    end_time: float


@dataclass(frozen=True)
class Rhythm:
    mean: float
    std: float
    min: float
    max: float
    pace: Pace


@dataclass(frozen=True)
class Continuity:
    shots: tuple[int, int]
    correlation: float
    exposure_gap: float
    same_scene: bool  # whether the two look like one place, whatever their colour and exposure


@dataclass(frozen=True)
class Defect:
    type: DefectType
    start_time: float
    end_time: float
    severity: Severity
    frames: list[int] = field(default_factory=list)  # the frames that show it best; none for sound
    period: float | None = None  # seconds between the cases of one that recurs regularly

    @property
    def is_audible(self) -> bool:
        return DEFECT_TYPES[self.type].is_audible or (self.type == "seam" and not self.frames)

    def sentence(self, lang: Lang = "en") -> str:
        """What a user should see or hear, and when."""
        wording = (
            AUDIBLE_SEAM if self.type == "seam" and self.is_audible else DEFECT_TYPES[self.type].sentence
        )
        text = wording[lang] + (RECURRENCE[lang] if self.period else "")
        return text.format(start=clock(self.start_time), end=clock(self.end_time), period=self.period)


@dataclass(frozen=True)
class Audio:
    rms: float
    silence_ratio: float
    sync_offset: float | None  # positive: the sound is late. None: too few events to tell
    silent: bool  # the track holds nothing audible


@dataclass(frozen=True)
class ShotCount:
    expected: int
    detected: int
    diff: int
    score: int


@dataclass(frozen=True)
class Quality:
    score: float  # 1 to 5: how sound the picture is, as people would rate it
    coherence: float  # 0 to 1: how well each frame follows from the last
    motion: float  # how much moves, in diagonals per 1/24 s
    drift: float  # how far colour, contrast and detail have wandered within a shot; 0 is none
    good_until: float  # seconds until the first major defect; the duration if there is none


@dataclass(frozen=True)
class FirstFrame:
    """The video's opening, against the image that it was made from."""

    matches: bool
    similarity: float  # 0 to 1: of their detail, once lined up
    color_shift: float | None  # mean distance in Lab; None for another picture


@dataclass(frozen=True)
class Curves:
    """Values in equal steps over the whole video, for drawing."""

    brightness: list[float]
    loudness: list[float]  # RMS; empty without a track
    coherence: list[float] = field(default_factory=list)
    motion: list[float] = field(default_factory=list)
    drift: list[float] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Analysis:
    format: int = FORMAT
    engine_version: int = ENGINE_VERSION
    detector: Detector | Literal["given"] = "default"
    video: Video
    shots: list[Shot]
    transitions: list[Transition]
    edge_fades: list[EdgeFade]
    rhythm: Rhythm
    overall: Overall
    color_continuity: list[Continuity]
    defects: list[Defect]
    audio: Audio | None
    curves: Curves
    quality: Quality | None = None  # None only in an analysis saved by engine 1
    d4_shot_count: ShotCount | None = None
    first_frame: FirstFrame | None = None
    warnings: list[str] = field(default_factory=list)  # in English
    notices: list[Notice] = field(default_factory=list)  # the same, as kinds and figures

    def warnings_in(self, lang: Lang) -> list[str]:
        return [notice.text(lang) for notice in self.notices] or list(self.warnings)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def load(path: str | Path) -> "Analysis":
        """Open a saved `analyze --json`."""
        from pydantic import TypeAdapter, ValidationError

        text = read_text(Path(path), max_bytes=MAX_FILE_BYTES)
        try:
            require_format(path, TypeAdapter(dict[str, Any]).validate_json(text).get("format"), FORMAT)
            return TypeAdapter(Analysis).validate_json(text)
        except ValidationError as error:
            raise InputError.from_validation(path, error) from error
