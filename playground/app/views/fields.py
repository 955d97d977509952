"""Reading what is typed into the page's fields. Each function raises ScenarioError with a hint at the right form."""

from playground.cluster import quantity
from playground.lang.go import duration
from playground.model.errors import ArgoError, OverBudget, ScenarioError


def whole_number(text: str) -> int:
    number = duration.whole_number(text.strip())
    if number is None:
        raise ScenarioError("Give a whole number.")
    return number


def seconds(text: str) -> int:
    try:
        whole, rest = divmod(duration.parse(text.replace(" ", "")), duration.SECOND)
    except ArgoError:
        raise ScenarioError("Give a time such as 40s, 5m or 1h30m.") from None
    if rest or whole < 0:
        raise ScenarioError("Give whole seconds, from 0.")
    return whole


def format_seconds(time: int) -> str:
    """The shortest form that `seconds` reads back."""
    parts = zip((time // 3600, time // 60 % 60, time % 60), "hms", strict=True)
    return "".join(f"{amount}{unit}" for amount, unit in parts if amount) or "0s"


def size(text: str) -> str:
    try:
        if quantity.parse(text.strip()).value > 0:
            return text.strip()
    except (ArgoError, OverBudget):
        pass
    raise ScenarioError("Give a size such as 512Mi or 3Gi.")
