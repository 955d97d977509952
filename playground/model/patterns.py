"""Regular expressions that are compiled when they are first used. A run needs few of the many that we have."""

import re
from typing import Any, cast


class _Later:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(*self._arguments), name)
        setattr(self, name, value)
        return value


def later(source: str, flags: int = 0) -> re.Pattern[str]:
    """Call its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Later(source, flags))
