"""The order of calls: one limit on those in flight, arranged so that providers' prompt caches are hit."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Hashable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field


@dataclass
class _SharedPrefix:
    waiting: deque[asyncio.Future[None]] = field(default_factory=deque)
    running: int = 0
    warm: bool = False  # one of its calls has finished


class Turns:
    """The first call with a prefix runs alone. The rest then go before any newer prefix, while it is warm.

    Each asker's calls queue apart. If a later video could join an earlier one's group, a prefix that many
    videos share would starve the others, and the videos would finish in waves with idle slots between.
    """

    def __init__(self, concurrency: int) -> None:
        self._free = concurrency
        self._groups: dict[Hashable, _SharedPrefix] = {}  # with calls waiting or running; oldest first

    @asynccontextmanager
    async def take(self, prefix: str, asker: Hashable = None) -> AsyncIterator[None]:
        key = asker, prefix
        group = self._groups.setdefault(key, _SharedPrefix())
        turn = asyncio.get_running_loop().create_future()
        group.waiting.append(turn)
        self._hand_out()
        try:
            await turn
            yield
        finally:
            if not turn.cancelled():
                self._free += 1
                group.running -= 1
                group.warm = True
            elif turn in group.waiting:
                group.waiting.remove(turn)
            if not group.running and not group.waiting and self._groups.get(key) is group:
                del self._groups[key]
            self._hand_out()

    def _hand_out(self) -> None:
        for group in self._groups.values():
            if not self._free:
                return
            while self._free and group.waiting and (group.warm or not group.running):
                turn = group.waiting.popleft()
                if not turn.cancelled():
                    self._free -= 1
                    group.running += 1
                    turn.set_result(None)
