"""The operand and result types of the binary operators."""

from playground.lang.expr.check.natures import BOOL, DURATION, FLOAT, INT, STRING, TIME, UNKNOWN, Nature, list_of

_NUMBER = Nature("number")  # any numeric type; as a result, a float if either operand is one, else an int
_WHOLE = Nature("whole number")

_ORDERED = {(side, side): BOOL for side in (_NUMBER, STRING, TIME, DURATION)}
_ARITHMETIC = {(_NUMBER, _NUMBER): _NUMBER, (DURATION, DURATION): DURATION}

# For each operator: the pairs that it takes, and its result when an operand is not known.
_RULES: dict[str, tuple[dict[tuple[Nature, Nature], Nature], Nature]] = {
    **dict.fromkeys(("and", "&&", "or", "||"), ({(BOOL, BOOL): BOOL}, BOOL)),
    **dict.fromkeys(("<", ">", "<=", ">="), (_ORDERED, BOOL)),
    **dict.fromkeys(("/", "**", "^"), ({(_NUMBER, _NUMBER): FLOAT}, FLOAT)),
    **dict.fromkeys(("matches", "contains", "startsWith", "endsWith"), ({(STRING, STRING): BOOL}, BOOL)),
    "+": ({**_ARITHMETIC, (STRING, STRING): STRING, (TIME, DURATION): TIME, (DURATION, TIME): TIME}, UNKNOWN),
    "-": ({**_ARITHMETIC, (TIME, TIME): DURATION, (TIME, DURATION): TIME}, UNKNOWN),
    "*": ({**_ARITHMETIC, (_NUMBER, DURATION): DURATION, (DURATION, _NUMBER): DURATION}, UNKNOWN),
    "%": ({(_WHOLE, _WHOLE): INT}, INT),
    "..": ({(_WHOLE, _WHOLE): list_of(INT)}, list_of(INT)),
}


def result_of(operator: str, left: Nature, right: Nature) -> Nature | None:
    """The result type of a binary operation, or None if the operand types are mismatched."""
    if operator in ("==", "!="):
        return BOOL if left.compares_with(right) else None
    if operator == "matches" and (left.type, right) == ("[]uint8", STRING):
        return BOOL
    pairs, if_unknown = _RULES[operator]
    for (first, second), result in pairs.items():
        if _is(left, first) and _is(right, second):
            return result if result != _NUMBER else FLOAT if FLOAT in (left, right) else INT
    for known, other in ((left, right), (right, left)):
        if other.is_unknown and (known.is_unknown or any(_is(known, first) for first, _ in pairs)):
            return if_unknown
    return None


def _is(nature: Nature, wanted: Nature) -> bool:
    return nature.is_number if wanted == _NUMBER else nature.is_integer if wanted == _WHOLE else nature == wanted
