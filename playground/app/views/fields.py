"""The types of the page's text fields: how typed text is parsed, and how a value is written back."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, Generic, NamedTuple, TypeVar

from playground.cluster import quantity
from playground.lang.go import duration, regex
from playground.model.errors import ArgoError, NotSimulated, OverBudget, ScenarioError
from playground.scenario.file.writing import dump_data
from playground.support.yaml.tree import parse_value

T = TypeVar("T")

_MIN_BYTES_WITHOUT_UNIT = 1_000_000
_MAX_EXIT_CODE = 255


class FieldType(NamedTuple, Generic[T]):
    """`parse` raises ScenarioError, with a hint at the right form, for all text that the scenario could not hold."""

    parse: Callable[[str], T]
    format: Callable[[T], str] = str


def optional(required: FieldType[T]) -> FieldType[T | None]:
    """The same type, with an empty field for None."""
    return FieldType(
        lambda text: required.parse(text) if text.strip() else None,
        lambda value: "" if value is None else required.format(value),
    )


def whole_number(least: int, most: int) -> FieldType[int]:
    def parse(text: str) -> int:
        number = duration.whole_number(text.strip())
        if number is None:
            raise ScenarioError("Give a whole number.")
        if not least <= number <= most:
            raise ScenarioError(f"Give a number from {least:,} to {most:,}.")
        return number

    return FieldType(parse)


def _parse_seconds(text: str) -> int:
    try:
        whole, rest = divmod(duration.parse(text.replace(" ", "").replace("min", "m")), duration.SECOND)
    except ArgoError:
        raise ScenarioError("Give a time such as 40s, 5m or 1h30m.") from None
    if rest or whole < 0:
        raise ScenarioError("Give whole seconds, from 0.")
    return whole


def _parse_size(text: str) -> str:
    """A quantity, with or without a space before its unit. A small bare number is a size that lacks its unit."""
    size = re.sub(r"(?<=\d)\s+(?=[A-Za-z])", "", text.strip())
    try:
        if quantity.parse(size).value >= (1_000 if size[-1].isalpha() else _MIN_BYTES_WITHOUT_UNIT):
            return size
    except (ArgoError, OverBudget):
        pass
    raise ScenarioError("Give a size such as 512Mi or 3Gi.")


def _parse_number(text: str) -> Decimal:
    """With a decimal point or comma. `1,000` could be either, so it is refused."""
    digits = text.strip()
    if not re.fullmatch(r"(?![1-9]\d*,\d{3}$)([0-9]{1,9}[.,]?|[0-9]{0,9}[.,][0-9]{1,12})", digits):
        raise ScenarioError("Give a number such as 2 or 0.05.")
    return Decimal(digits.replace(",", "."))


def _parse_percent(text: str) -> float:
    if (number := _parse_number(text.strip().removesuffix("%"))) > 100:
        raise ScenarioError("Give a percentage from 0 to 100.")
    return float(number.scaleb(-2))


def _parse_pattern(text: str) -> str:
    try:
        regex.check(text)
    except (ArgoError, NotSimulated, OverBudget) as error:
        raise ScenarioError(str(error)) from None
    return text


def yaml_mapping(first_key: str) -> FieldType[Mapping[str, Any] | None]:
    """A YAML mapping, or None for a field that holds at most comments. `first_key` is for the hint."""

    def parse(text: str) -> Mapping[str, Any] | None:
        try:
            value = parse_value(text)
        except ScenarioError as error:
            raise ScenarioError(str(error)) from None  # its line is the field's, not the manifest's
        if not isinstance(value, dict | None):
            raise ScenarioError(f"Give a mapping that starts with `{first_key}:`.")
        return value

    return FieldType(parse, lambda value: "" if value is None else dump_data(dict(value)))


TEXT: FieldType[str] = FieldType(str)
OPTIONAL_TEXT: FieldType[str | None] = FieldType(lambda text: text or None, lambda value: value or "")
DURATION = FieldType(_parse_seconds, duration.format_seconds)
SIZE = FieldType(_parse_size)
PATTERN = FieldType(_parse_pattern)
EXIT_CODE = whole_number(0, _MAX_EXIT_CODE)
FAILING_EXIT_CODE = whole_number(1, _MAX_EXIT_CODE)
PERCENT = FieldType(_parse_percent, lambda share: f"{Decimal(repr(share)).scaleb(2).normalize():f}")
"""A share from 0 to 1, in a field that has its percent sign beside it."""
NUMBER = FieldType(lambda text: float(_parse_number(text)), lambda value: f"{Decimal(repr(value)).normalize():f}")
