"""Which stills the pass keeps, so that a judge or a page seldom needs a second decoding."""

from cineeval.media.planes import Frame, size_bytes_of
from cineeval.media.stills import StillFormat


class StillKeeper:
    """Holds frames as they were decoded while `hold_bytes` lasts, and encodes them after that."""

    def __init__(self, still_format: StillFormat | None, hold_bytes: int, stretch_frames: int) -> None:
        """In each `stretch_frames`, unless that is 0, it also holds the frames round the roughest step."""
        self._format, self._room_bytes, self._stretch_frames = still_format, hold_bytes, stretch_frames
        self._roughest: dict[int, tuple[float, dict[int, Frame]]] = {}  # by stretch, until that has ended
        self.start_part()

    def start_part(self) -> None:
        self.kept: set[int] = set()  # the same whether or not stills were asked for
        self.stills: dict[int, bytes] = {}
        self.held: dict[int, Frame] = {}
        self._recent: list[Frame] = []  # the last two
        self._was_sudden = False
        self._step_residual = 0.0  # of the step into the last frame

    def offer(self, number: int, frame: Frame, residual: float, *, is_sudden: bool, is_due: bool) -> None:
        """Called for each frame in order. `residual` and `is_sudden` are of the step into it."""
        if number == 0:  # a damaged file is scanned twice
            self._roughest = {}
        if self._stretch_frames and len(self._recent) > 1 and not (is_sudden or self._was_sudden):
            stretch = (number - 1) // self._stretch_frames
            if self._step_residual > self._roughest.get(stretch, (-1,))[0]:
                run = dict(enumerate([*self._recent, frame], number - 2))
                self._roughest[stretch] = self._step_residual, run
        if is_sudden:
            self._keep(number - 1, self._recent[-1])
            # The step may be a jump, which is shown by two frames on each side.
            if len(self._recent) > 1:
                self._hold(number - 2, self._recent[-2])
        elif self._was_sudden:
            self._hold(number, frame)
        if is_sudden or is_due:
            self._keep(number, frame)
        self._recent, self._was_sudden, self._step_residual = [*self._recent[-1:], frame], is_sudden, residual

    def end_part(self, last_number: int) -> None:
        self._keep(last_number, self._recent[-1])
        self._recent = []
        for stretch in list(self._roughest):
            if (stretch + 1) * self._stretch_frames <= last_number + 2:  # the last may be a frame short
                self.held |= self._roughest.pop(stretch)[1]

    def _hold(self, number: int, frame: Frame) -> bool:
        if number not in self.held and self._room_bytes >= (size_bytes := size_bytes_of(frame)):
            self._room_bytes -= size_bytes
            self.held[number] = frame
        return number in self.held

    def _keep(self, number: int, frame: Frame) -> None:
        if self._format and number not in self.kept and not self._hold(number, frame):
            self.stills[number] = self._format.encode(frame)
        self.kept.add(number)
