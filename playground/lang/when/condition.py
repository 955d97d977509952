"""Parsing and evaluating a `when` as Argo's `shouldExecute` does, with its error messages."""

from functools import lru_cache

from playground.lang.go.fmt import format_value
from playground.lang.trace import Recorder
from playground.lang.when import evaluator, lexer, parser
from playground.model.errors import ArgoError

_HINT = ' (hint: try wrapping the affected expression in quotes ("))'


@lru_cache(maxsize=1024)
def should_execute(text: str) -> bool:
    """Evaluate a `when` whose tags have been replaced. Raises ArgoError with Argo's message, typo included."""
    return not text or evaluate(text, parse(text))


def parse(text: str) -> parser.WhenNode:
    """The syntax tree of a `when` that is not empty. Raises ArgoError."""
    try:
        tokens = parser.check_tokens(lexer.read(text))
        if "," in text:  # a stray comma is the only error that needs a parse to find
            parser.parse(tokens)
    except ArgoError as error:
        hint = _HINT if "Invalid token" in error.message else ""  # Argo tests govaluate's message too
        raise ArgoError(f"Invalid 'when' expression '{text}': {error.message}{hint}") from None

    # Argo turns the words into strings and has govaluate read them again, which finds `!word` and bad patterns.
    tokens = [token._replace(kind="STRING") if token.kind == "VARIABLE" else token for token in tokens]
    try:
        return parser.parse(parser.check_tokens(tokens))
    except ArgoError as error:
        raise ArgoError(f"Failed to parse 'when' expression '{text}': {error.message}") from None


def evaluate(text: str, tree: parser.WhenNode, recorder: Recorder | None = None) -> bool:
    """The value of the tree that `parse` made of `text`. Raises ArgoError."""
    try:
        result = evaluator.evaluate(tree, recorder)
    except ArgoError as error:
        raise ArgoError(f"Failed to evaluate 'when' expresion '{text}': {error.message}") from None
    if not isinstance(result, bool):
        raise ArgoError(f"Expected boolean evaluation for '{text}'. Got {format_value(result)}")
    return result
