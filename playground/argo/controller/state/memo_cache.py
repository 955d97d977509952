"""The memoization caches, which start empty and last through `argo retry`."""

from typing import NamedTuple

from playground.argo.controller.state.nodes import LiveNode, NodeOutputs
from playground.argo.controller.state.worklist import WorkItem

CacheKey = tuple[str, str]
"""The name of a cache's ConfigMap, and a key in it."""


class CacheEntry(NamedTuple):
    node: str  # the name of the node that saved it
    outputs: NodeOutputs | None
    saved_at: int


class MemoCache:
    def __init__(self) -> None:
        self._entries: dict[CacheKey, CacheEntry] = {}
        self._readers: dict[CacheKey, set[WorkItem]] = {}

    def load(self, key: CacheKey, reader: WorkItem | None = None) -> CacheEntry | None:
        """`reader` is woken when the key is next saved."""
        if reader:
            self._readers.setdefault(key, set()).add(reader)
        return self._entries.get(key)

    def save(self, node: LiveNode, now: int) -> None:
        """Store the outputs of a node that has succeeded, if it is memoized."""
        if node.cache_key:
            self._entries[node.cache_key] = CacheEntry(node.name, node.outputs, now)
            for reader in self._readers.pop(node.cache_key, ()):
                reader.wake()
