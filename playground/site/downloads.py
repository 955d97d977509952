"""The two files that the site needs and that cannot be installed beside us, because they are built for WebAssembly."""

import hashlib
import os
import re
from collections.abc import Callable
from html import unescape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

import platformdirs
import requests

_TIMEOUT = 60  # seconds of silence


class Pin(NamedTuple):
    name: str
    sha256: str


# They go together: the wheel is built for this Pyodide's Python, whose bytecode has this magic number.
PYODIDE = Pin("pyodide-314.0.8.tgz", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb")
NUMPY = Pin(
    "numpy-2.6.0rc1-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
    "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8",
)
MAGIC_NUMBER = b"\x2b\x0e\r\n"


def pyodide() -> Path:
    registry = _setting("NPM_CONFIG_REGISTRY", "npm_config_registry")
    return _cached(PYODIDE, lambda: _get(f"{registry}/pyodide/-/{PYODIDE.name}").content)


def numpy() -> Path:
    index = _setting("UV_DEFAULT_INDEX", "PIP_INDEX_URL")

    def download() -> bytes:
        listing = _get(f"{index}/numpy/")
        link = re.search(rf'href="([^"#]*{re.escape(NUMPY.name)}[^"#]*)', listing.text)
        if link is None:
            raise OSError(f"{urlsplit(index).hostname} does not list it")
        return _get(urljoin(listing.url, unescape(link[1]))).content

    return _cached(NUMPY, download)


def _setting(*variables: str) -> str:
    return next(filter(None, map(os.environ.get, variables)), "").rstrip("/")


def _get(url: str) -> requests.Response:
    """Errors name only the host, since a mirror's address may hold a password."""
    host = urlsplit(url).hostname
    try:
        response = requests.get(url, timeout=_TIMEOUT)
    except requests.RequestException as error:
        raise OSError(f"{host} could not be reached ({type(error).__name__})") from None
    if not response.ok:
        raise OSError(f"{host} answered {response.status_code} {response.reason}")
    return response


def _cached(pin: Pin, download: Callable[[], bytes]) -> Path:
    folder = platformdirs.user_cache_path("retry-playground", appauthor=False)
    path = folder / pin.name
    if path.is_file() and _digest(path.read_bytes()) == pin.sha256:
        return path
    try:
        content = download()
    except OSError as error:
        raise OSError(
            f"{pin.name} could not be downloaded: {error}. To export with no network, put that file in {folder}."
        ) from None
    if _digest(content) != pin.sha256:
        raise OSError(
            f"The download of {pin.name} was not used: its SHA-256 checksum is {_digest(content)}, not {pin.sha256}."
        )
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder) as scratch:  # another export must never see half a file
        whole = Path(scratch, pin.name)
        whole.write_bytes(content)
        whole.replace(path)
    return path


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
