"""The comments that describe a field in the user's text."""

import re
from itertools import takewhile

from playground.model.document import Place

_AT_LINE_END = re.compile(r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|[^#]|(?<=\S)#)*+(#.*)""")


def on(field: Place) -> list[str]:
    """The block of comments just above a field, as its first line, and the comments at the ends of its lines."""
    span, lines = field.document.spans.get(field.path), field.document.lines
    if span is None:
        return []
    above = list(takewhile(lambda line: line.lstrip().startswith("#"), reversed(lines[: span.first - 1])))
    matches = map(_AT_LINE_END.match, [*above[-1:], *lines[span.first - 1 : span.last]])
    return [match[1].rstrip() for match in matches if match]
