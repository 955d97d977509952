"""Reading a template's `memoize` cache (the middle of `executeTemplate`)."""

import re

from playground.argo.controller.errors import ExplainedError, first_line
from playground.argo.controller.state.memo_cache import CacheEntry, CacheKey
from playground.argo.controller.state.nodes import LiveNode
from playground.argo.controller.state.run_state import RunState
from playground.lang.go import duration
from playground.model.document import Json, Place
from playground.model.errors import ArgoError
from playground.model.phases import Phase
from playground.model.reason_codes import ReasonCode
from playground.model.records import Details, Reason
from playground.support import words

_VALID_KEY = re.compile(r"[a-zA-Z0-9][-a-zA-Z0-9]*")


def key_of(template: Json) -> CacheKey | None:
    if (settings := template.get("memoize")) is None:
        return None
    return settings.get("cache", {}).get("configMap", {}).get("name", ""), settings.get("key", "")


def look_up(state: RunState, node: LiveNode, template: Json, place: Place) -> CacheEntry | None:
    """The entry that spares the node its work, if there is one that is young enough. Raises `ArgoError`."""
    key = key_of(template)
    assert key
    if not _VALID_KEY.fullmatch(key[1]):
        text = f"The cache key is {words.code(key[1])}, but may have only letters, digits and hyphens."
        reason = Reason(ReasonCode.MEMOIZE_BROKEN, text, "memoize.key", place.at("key"))
        raise ExplainedError(f"invalid cache key: {key[1]}", reason)
    # A node that holds a lock reads the cache again in every pass.
    entry = state.memo_cache.load(key, node.work_item if "synchronization" in template else None)
    if not (text := template["memoize"].get("maxAge")):
        return entry
    try:
        max_age = duration.parse_go(text)
    except ArgoError as error:
        text = f"`maxAge` is not a duration: {first_line(error.message)}."
        reason = Reason(ReasonCode.MEMOIZE_BROKEN, text, "memoize.maxAge", place.at("maxAge"))
        raise ExplainedError(f"invalid maxAge: {error.message}", reason) from None
    return entry if entry and (state.table.now - entry.saved_at) * duration.SECOND < max_age else None


def apply_hit(state: RunState, node: LiveNode, entry: CacheEntry, place: Place) -> None:
    """The node succeeds with the cached outputs."""
    node.outputs = entry.outputs
    reason = None
    if not any(attempt.name == entry.node for attempt in node.links.attempts):
        text = f"Nothing ran: `memoize` found the outputs that {words.code(entry.node)} had saved under the same key."
        reason = Reason(ReasonCode.CACHE_HIT, text, "memoize", place, Details(source=entry.node))
    state.table.mark(node, Phase.SUCCEEDED, reason=reason)
