"""The source of YAML events: libyaml where PyYAML has it, and under Pyodide its own parser, brought into line."""

import re
from collections.abc import Callable
from typing import Any

import yaml
from yaml.scanner import ScannerError

_SURROGATE = re.compile("[\ud800-\udfff]")


class PureParser(yaml.BaseLoader):
    """PyYAML's parser, changed where it differs from libyaml in what people write."""

    def peek(self, index: int = 0) -> str:
        """A tab separates words as a space does, except where it could be indentation."""
        character: str = self.buffer[self.pointer + index]
        return " " if character == "\t" and (self.flow_level or not self.allow_simple_key) else character

    def scan_plain(self) -> Any:
        token = super().scan_plain()
        if self.flow_level and self.peek() == ":" and self.peek(1) in ",[]{}" and token.end_mark.index == self.index:
            raise ScannerError("in a flow collection", token.start_mark, "found unexpected ':'", token.end_mark)
        return token

    def scan_flow_scalar(self, style: str) -> Any:
        start = self.get_mark()
        try:
            token = super().scan_flow_scalar(style)
        except (ValueError, OverflowError):
            token = None
        if token is None or _SURROGATE.search(token.value):
            raise ScannerError(problem="found an escape that is no character", problem_mark=start)
        return token


Parser: Callable[[str], Any] = getattr(yaml, "CBaseLoader", PureParser)
