"""The folder given to `serve`, read again whenever it changes. No other part of the app reads users' files.

It reads what a listing of the folder gives. No path from a file's text or from a visitor ever gets here.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from playground.app.state.folder import Folder, next_state, read_folder
from playground.disk import folders, settings
from playground.disk.folders import BadInput, Listing
from playground.disk.settings import Settings
from playground.model.errors import ScenarioError

_POLL_SECONDS = 0.5
_IDLE_FACTOR = 20  # a huge folder is looked at less often, so that looking takes a twentieth of the time at most

_LINK = "This symbolic link leads outside the folder, or nowhere, so it is not followed."


class ServedFolder:
    def __init__(self, path: Path) -> None:
        """Raises BadInput for a folder that cannot be listed or is past the limits."""
        self._path = path.resolve()
        listing = self._list()
        self._stamps = _stamps(listing)
        self.current = replace(read_folder(self._path.name, *self._read(listing)), is_served=True)

    def refresh(self) -> bool:
        """Returns whether `current` has changed. While the folder cannot be read, the last state stays."""
        try:
            listing = self._list()
            if (stamps := _stamps(listing)) == self._stamps:
                return False
            texts, skipped = self._read(listing)
        except BadInput:
            return False
        self._stamps = stamps
        if (texts, skipped) == (self.current.texts, self.current.skipped):
            return False
        self.current = next_state(self.current, texts, skipped)
        return True

    async def watch(self, on_change: Callable[[Folder], None]) -> None:
        while True:
            start = time.monotonic()
            has_changed = await asyncio.to_thread(self.refresh)
            if has_changed:
                on_change(self.current)
            await asyncio.sleep(max(_POLL_SECONDS, 0 if has_changed else _IDLE_FACTOR * (time.monotonic() - start)))

    def _list(self) -> Listing:
        file, given = self._path / settings.FILE_NAME, Settings()
        if file.is_file() and not file.is_symlink():
            with suppress(BadInput, ScenarioError):  # the page reports it
                given = settings.read(folders.read_text(file), self._path)

        def is_excluded(path: Path, is_folder: bool) -> bool:
            return path not in (file, given.controller_file) and given.excludes(path, is_folder)

        return folders.list_folder(self._path, is_excluded=is_excluded)

    def _read(self, listing: Listing) -> tuple[dict[str, str], dict[str, str]]:
        """The texts by path, and the reason for each file that has none."""
        contents = folders.read_all(listing.files)
        skipped = {**dict.fromkeys(listing.links, _LINK), **contents.errors}
        texts, reasons = ({self._key(path): text for path, text in each.items()} for each in (contents.texts, skipped))
        return texts, reasons

    def _key(self, path: Path) -> str:
        return path.relative_to(self._path).as_posix().encode(errors="replace").decode()


def _stamps(listing: Listing) -> dict[Path, tuple[int, ...]]:
    """What changes when a file does."""
    stamps: dict[Path, tuple[int, ...]] = dict.fromkeys(listing.links, ())
    for path in listing.files:
        with suppress(OSError):  # it has just been removed
            status = path.stat()
            stamps[path] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    return stamps
