"""Which messages Argo counts as transient errors (`util/errors/errors.go`)."""

from playground.lang.go import regex
from playground.model.errors import ArgoError
from playground.model.releases import Release

_PHRASES = (
    "Connection closed by foreign host",
    "net/http: TLS handshake timeout",
    "i/o timeout",
    "connection timed out",
    "connection reset by peer",
    "http2: client connection lost",
    "connect: connection refused",
    "invalid connection",
    "etcdserver: leader changed",
    "etcdserver: request timed out",
    "upper: no more rows in",
)
_LONGER_LIST = (
    *_PHRASES,
    "etcdserver: too many requests",
    "client rate limiter Wait returned an error",
    "http2: server sent GOAWAY and closed the connection",
    "request did not complete within requested timeout",
    "unexpected error when reading response body",
    "stream error when reading response body",
)


def is_transient(message: str, pattern: str, release: Release) -> bool:
    if any(phrase in message for phrase in (_LONGER_LIST if release.has_longer_transient_list else _PHRASES)):
        return True
    try:
        return bool(pattern) and regex.search(pattern, message)
    except ArgoError:  # Argo drops the error of a bad pattern
        return False
