"""Answers kept in SQLite, so that none is paid for twice. Any number of processes may share the file."""

import asyncio
import hashlib
import json
import sqlite3
from collections import deque
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from cineeval.errors import InputError
from cineeval.judge.settings import JudgeSettings
from cineeval.questions.question import Answer, Question
from cineeval.questions.schemas import reply_schema

FORMAT = 1
FILE_NAME = "replies.sqlite"
_LOCK_SECONDS = 60.0


@dataclass(frozen=True)
class CacheEntry:
    answer: Answer
    correction: str = ""  # if not empty, the answer stands only until the judge has been told this


_ENTRY = TypeAdapter(CacheEntry)


def prefix_key(question: Question, settings: JudgeSettings) -> str:
    """The same for questions whose requests begin alike, and go to the same judge."""
    pictures = [(picture.label, picture.digest) for picture in question.pictures]
    sound = question.sound
    heard = sound and (f"{sound.start_time:.3f}", f"{sound.end_time:.3f}", sound.digest)
    judge = settings.endpoint(audio=sound is not None).digest if settings.model_for(question) else None
    extra_fields = settings.extra_fields_for(audio=sound is not None)
    return _digest(judge, extra_fields, reply_schema(question), question.system, pictures, heard)


def answer_key(prefix: str, question: Question, repeat: int) -> str:
    """Covers all that changes the answer or how it is checked, and so not the key or any limit."""
    return _digest(prefix, question.text, _checks(question), repeat)


def _checks(question: Question) -> object:
    stretches = [f"{start:.3f}-{end:.3f}" for start, end in [*question.events, question.span or (0, 0)]]
    return stretches, question.may_decline, [_checks(part) for _, part in question.parts]


def _digest(*fields: object) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # Each write commits by itself. The journal is the default one: WAL fails on network disks.
            self._database = sqlite3.connect(
                self.path, timeout=_LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
            (found,) = self._database.execute("PRAGMA user_version").fetchone()
            if found == 0:
                self._database.executescript(
                    "BEGIN IMMEDIATE;"
                    "CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, entry TEXT NOT NULL);"
                    f"PRAGMA user_version = {FORMAT}; COMMIT;"
                )
            self._database.execute("PRAGMA synchronous = NORMAL")
        except (OSError, sqlite3.Error) as error:
            raise self._unusable(error) from error
        if found > FORMAT:
            self.close()
            raise InputError(
                f"{self.path}: has format {found}, from a newer cineeval; this one reads {FORMAT}"
            )

    def get(self, key: str) -> CacheEntry | None:
        try:
            row = self._database.execute("SELECT entry FROM answers WHERE key = ?", [key]).fetchone()
            return _ENTRY.validate_json(row[0]) if row else None
        except ValidationError:
            return None
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def put(self, entries: Iterable[tuple[str, CacheEntry]]) -> None:
        """A write that fails ends the run, since every later answer would be paid for and lost."""
        try:
            rows = [(key, _ENTRY.dump_json(entry).decode()) for key, entry in entries]
            with self._database:
                self._database.execute("BEGIN IMMEDIATE")
                self._database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def forget(self, keys: Iterable[str]) -> None:
        try:
            self._database.executemany("DELETE FROM answers WHERE key = ?", [[key] for key in keys])
        except sqlite3.Error as error:
            raise self._unusable(error) from error

    def close(self) -> None:
        self._database.close()

    def _unusable(self, error: Exception) -> InputError:
        cause = error.strerror if isinstance(error, OSError) else error
        return InputError(f"{self.path}: cannot be used as a reply cache ({cause}). Give another --cache-dir")


class AsyncReplyCache:
    """A commit waits for the disk, so it is made in a thread, for all the answers that came meanwhile."""

    def __init__(self, folder: Path) -> None:
        self._cache, self._thread = ReplyCache(folder), ThreadPoolExecutor(1)
        self._unsaved: deque[tuple[str, CacheEntry]] = deque()

    async def get(self, key: str) -> CacheEntry | None:
        return await asyncio.wrap_future(self._thread.submit(self._cache.get, key))

    async def put(self, key: str, entry: CacheEntry) -> None:
        self._unsaved.append((key, entry))
        await asyncio.wrap_future(self._thread.submit(self._save))

    async def forget(self, keys: list[str]) -> None:
        await asyncio.wrap_future(self._thread.submit(self._cache.forget, keys))

    def close(self) -> None:
        self._thread.shutdown()
        try:
            self._save()  # what an interrupt left waiting
        finally:
            self._cache.close()

    def _save(self) -> None:
        if entries := [self._unsaved.popleft() for _ in range(len(self._unsaved))]:
            self._cache.put(entries)
