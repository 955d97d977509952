"""Links: `BASE#1.DATA`, where DATA is the scenario as JSON, compressed with zlib, in base64url with no padding."""

import base64
import json
import re
import zlib

from playground.lang.go import json as go_json
from playground.model.errors import ScenarioError
from playground.model.scenario import Scenario
from playground.scenario.file.format import from_data, to_data
from playground.scenario.file.reading import FORMAT
from playground.support.yaml.tree import MAX_CHARACTERS, MAX_VALUES, check_size

DEFAULT = "http://localhost:5006/"
MAX_UNPACKED_BYTES = MAX_CHARACTERS
SAFE_LENGTH = 8_000  # the least that RFC 9110 asks programs to support
MAX_BROWSER_LENGTH = 2 * 2**20  # Chromium's limit

_START = re.compile(r"""\s*+[<"']?(?:(?:https?|file)://|[^\s#]*+#\d+\.|\d+\.e[AFJN])""")
_FRAGMENT = re.compile(r"(\d{1,9})\.([\w-]*+)[).,]?\.?", re.ASCII)
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_ASK_AGAIN = "Ask for the whole link again, or for the scenario as a file."


def encode(scenario: Scenario, base: str = DEFAULT) -> str:
    """Raises ScenarioError for a scenario that no link could be opened with."""
    data = json.dumps(to_data(scenario), ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    if len(data) > MAX_UNPACKED_BYTES:
        raise ScenarioError(f"A link holds at most {MAX_UNPACKED_BYTES:,} bytes, and this scenario is larger.")
    packed = base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")
    return f"{base.partition('#')[0]}#{FORMAT}.{packed}"


def length_warning(link: str) -> str:
    """Why a link of this length may not arrive or open; empty for a short one."""
    if len(link) > MAX_BROWSER_LENGTH:
        problem = f"Chrome and Edge open no link over {MAX_BROWSER_LENGTH:,}"
    elif len(link) > SAFE_LENGTH:
        problem = "some chat and mail programs cut off a link that long"
    else:
        return ""
    return f"This link has {len(link):,} characters, and {problem}. Send the scenario as a file instead."


def is_link(text: str) -> bool:
    """Whether `text` is meant as a link or its fragment, sound or not."""
    return bool(_START.match(text)) and ": " not in text and ":\n" not in text


def decode(link: str) -> Scenario:
    """The scenario in a link or its fragment. Whitespace, as mail programs add it, is passed over."""
    check_size(link)
    fragment = re.sub(r"\s|%20|%0[AD]|%3D|[=<>\"']", "", link.rpartition("#")[2])
    if not (match := _FRAGMENT.fullmatch(fragment)):
        if re.match(r"\d+\.", fragment):
            raise _damaged()
        raise ScenarioError(f"This link holds no scenario: it should end in `#{FORMAT}.` and a long code. {_ASK_AGAIN}")
    if int(match[1]) > FORMAT:
        raise ScenarioError(f"This link has format {match[1]}, which is newer than this playground. Upgrade it.")
    if int(match[1]) < FORMAT:
        raise _damaged()
    text = _unpack(match[2])
    try:
        if go_json.is_too_deep(unpacked := text.decode()):
            raise _damaged()
        data = json.loads(unpacked)
        json.dumps(data, ensure_ascii=False, allow_nan=False).encode()  # JSON can spell what is not text or a number
    except (ValueError, RecursionError):
        raise _damaged() from None
    return from_data(data)


def _unpack(code: str) -> bytes:
    whole = code[:-1] if len(code) % 4 == 1 else code  # one character over is less than a byte
    unpacker = zlib.decompressobj()
    try:
        text = unpacker.decompress(base64.urlsafe_b64decode(whole + "=="), MAX_UNPACKED_BYTES + 1)
    except zlib.error:
        raise _damaged() from None
    if len(text) > MAX_UNPACKED_BYTES:
        raise ScenarioError(f"This link unpacks to more than the playground's limit of {MAX_UNPACKED_BYTES:,} bytes.")
    if not unpacker.eof:
        raise ScenarioError(f"This link is cut off: its end is missing. {_ASK_AGAIN}")
    if len(text) > MAX_VALUES and sum(map(_JSON_STRING.sub(b"", text).count, b",:[")) > MAX_VALUES:
        raise ScenarioError(f"This link holds more than the playground's limit of {MAX_VALUES:,} values.")
    return text


def _damaged() -> ScenarioError:
    return ScenarioError(f"This link is damaged: some of its characters were changed or lost. {_ASK_AGAIN}")
