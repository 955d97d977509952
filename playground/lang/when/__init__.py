"""The `when` of a step or task (`shouldExecute`): govaluate's language, with every bare word taken as a string."""

from functools import lru_cache

from playground.lang.go.fmt import format_value
from playground.lang.when import evaluator, lexer, parser
from playground.model.errors import ArgoError

_HINT = ' (hint: try wrapping the affected expression in quotes ("))'


@lru_cache(maxsize=1024)
def should_execute(text: str) -> bool:
    """`text` has had its tags replaced. Raises ArgoError in Argo's words, its misspelling included."""
    if not text:
        return True
    try:
        tokens = parser.checked(lexer.read(text))
        if "," in text:  # the only fault that takes a parse to find is a stray comma
            parser.parse(tokens)
    except ArgoError as error:
        hint = _HINT if "Invalid token" in error.message else ""
        raise ArgoError(f"Invalid 'when' expression '{text}': {error.message}{hint}") from None

    # Argo turns the words into strings and has govaluate read them again, which finds `!word` and bad patterns.
    tokens = [lexer.Token("STRING", token.value) if token.kind == "VARIABLE" else token for token in tokens]
    try:
        tree = parser.parse(parser.checked(tokens))
    except ArgoError as error:
        raise ArgoError(f"Failed to parse 'when' expression '{text}': {error.message}") from None

    try:
        result = evaluator.evaluate(tree)
    except ArgoError as error:
        raise ArgoError(f"Failed to evaluate 'when' expresion '{text}': {error.message}") from None
    if not isinstance(result, bool):
        raise ArgoError(f"Expected boolean evaluation for '{text}'. Got {format_value(result)}")
    return result
