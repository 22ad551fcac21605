"""A brief as it was read, as `brief --json` prints it."""

from typing import Literal

from pydantic import BaseModel

FORMAT = 2
# Raised whenever the same text would be read differently.
READER_VERSION = 2
MANY_SHOTS = 9999  # the top of an open range: "at least 5 shots" is (5, MANY_SHOTS)

Module = Literal["scene", "characters", "narrative", "camera", "editing", "sound", "mood"]
AskedMove = Literal[
    "static", "left", "right", "up", "down", "in", "out", "roll", "orbit", "follow", "handheld"
]
AskedSpeed = Literal["slow", "medium", "fast"]
AskedTransition = Literal["cut", "dissolve", "fade"]
AskedEffect = Literal[
    "flicker", "flash", "freeze", "jump", "glitch", "jitter", "black", "blur",
    "blank", "noise", "still", "drift", "stall", "loop",
]  # fmt: skip
Origin = Literal["rules", "judge", "user"]


class ShotRequest(BaseModel):
    """What is asked of the camera and light, for the whole video or for one shot."""

    moves: list[AskedMove] = []
    speeds: dict[AskedMove, AskedSpeed] = {}
    forbidden_moves: list[AskedMove] = []
    temperature: Literal["warm", "cool", "neutral"] | None = None
    key: Literal["high", "low"] | None = None
    depth: Literal["shallow", "deep"] | None = None
    rack_focus: bool = False
    sequence: list[AskedMove] = []  # moves asked one after another in one shot: "holds, then pushes in"
    # The fields and moves that are only suggested, as a loose "cut to" does a count. Missing one is a remark.
    suggested: list[str] = []


class Beat(BaseModel):
    """A timed step of a script that asks for no cut."""

    start_time: float
    end_time: float
    moves: list[AskedMove] = []


class Expectations(ShotRequest):
    """Everything asked for anywhere in the brief, its shot plan included."""

    shots: tuple[int, int] | None = None  # inclusive
    transitions: list[AskedTransition] = []
    edge_fades: list[Literal["fade_in", "fade_out"]] = []  # set when "fade" means the opening or the close
    fades_between: bool = False  # beside those, it also means fades between shots
    pace: Literal["fast", "regular", "slow", "long_take", "variable"] | None = None
    duration: float | None = None  # seconds
    aspect: tuple[float, float] | None = None  # width over height, lowest and highest: "portrait" is a range
    motion: bool = False  # something, or the camera, is asked to move
    silent: bool = False
    sound: bool = False  # some sound is asked for
    no_characters: bool = False
    effects: list[AskedEffect] = []  # asked for (a strobe, a freeze frame), and so no fault
    # The moves, transitions, effects, and "temperature", "key" or "depth", that are asked of only a part.
    partial: list[AskedMove | AskedTransition | AskedEffect | Literal["temperature", "key", "depth"]] = []
    beats: list[Beat] = []
    every_shot: list[AskedMove] = []  # the moves that each shot must have: "handheld throughout"


class PlannedShot(ShotRequest):
    number: int  # from 1
    text: str = ""
    start_time: float | None = None
    end_time: float | None = None
    transition: AskedTransition | None = None  # into this shot


class Quote(BaseModel):
    """The words that one expectation came from."""

    field: str
    value: str
    words: str  # empty for what a user set
    shot: int | None = None  # the planned shot whose text holds them
    origin: Origin = "rules"


class Brief(BaseModel):
    format: int = FORMAT
    text: str
    modules: dict[Module, str] = {}  # those that are marked; none in a plain prompt
    unmarked: str = ""  # the text of a marked brief that belongs to no module
    expect: Expectations = Expectations()
    plan: list[PlannedShot] = []
    sources: list[Quote] = []
    corrected: bool = False  # a user gave this reading, so nothing reads its text again
