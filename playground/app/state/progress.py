"""A visitor's progress in the lessons. static/js/progress.js stores it, and answers each change with what it holds."""

from typing import NamedTuple

from playground.app.state.store import Store
from playground.model.document import Json


class Record(NamedTuple):
    """The progress in one lesson. Browsers hold these fields by name."""

    predicted: bool = False
    choice: int | None = None  # counted from 1; None for "Show me"
    applied_solution: bool = False  # before it was solved
    solved: bool = False


class Progress:
    """The records, by `lessons.progress_key`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._stored: dict[str, Record] = {}
        self._unstored: dict[str, Record] = {}
        self._unanswered: set[str] = set()

    def of(self, key: str) -> Record:
        return self._unstored.get(key) or self._stored.get(key) or Record()

    @property
    def is_kept(self) -> bool:
        """Whether there is progress, and the browser has confirmed that it holds all of it."""
        return bool(self._stored) and not self._unstored

    @property
    def is_refused(self) -> bool:
        return bool(self._unstored.keys() - self._unanswered)

    def set(self, key: str, record: Record) -> None:
        if record != self.of(key):
            self._unstored[key] = record
            self._unanswered.add(key)
            self._store.send_command("progress", key=key, record=record._asdict())

    def forget(self) -> None:
        self._stored, self._unstored = {}, {}
        self._store.send_command("forget_progress")

    def take_stored(self, records: Json, answered: str | None) -> None:
        """Take what the browser's storage holds. `answered` is the key that it has just been asked to store."""
        self._stored = {key: _record(data) for key, data in records.items() if isinstance(data, dict)}
        self._unstored = {key: record for key, record in self._unstored.items() if self._stored.get(key) != record}
        self._unanswered -= {answered}


def _record(data: Json) -> Record:
    choice = data.get("choice")
    flags = {name: data.get(name) is True for name in ("predicted", "applied_solution", "solved")}
    return Record(choice=choice if type(choice) is int else None, **flags)
