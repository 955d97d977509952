"""Has Lark work out the LALR table of expr's grammar, and stores it.

    uv run python -m tools.parse_table

Importing Lark and building the table would take a quarter of a `run`, so the playground only follows the stored one.
"""

import textwrap
from collections import Counter
from pathlib import Path

import lark
from lark.parsers.lalr_analysis import Shift

from playground.lang.expr.syntax.grammar import GRAMMAR

PATH = Path(__file__).parents[1] / "playground/lang/expr/syntax/parse_table.py"

_HEAD = '''"""The LALR table of `grammar`. Written by `python -m tools.parse_table`: do not edit."""

# fmt: off
'''


class _NoLexer(lark.lexer.Lexer):
    def __init__(self, _: object) -> None:
        pass

    def lex(self, *_: object) -> None:
        raise NotImplementedError


def source() -> str:
    """Lark numbers its states differently in each process, so they are numbered anew in the order they are reached."""
    parser = lark.Lark(GRAMMAR, parser="lalr", lexer=_NoLexer)
    table = parser.parse_interactive("").parser_state.parse_conf.parse_table
    order, rules, states = [table.start_states["start"]], [], []
    for state in order:
        moves = {}
        for symbol, (action, target) in sorted(table.states[state].items()):
            known, entry = (order, target) if action is Shift else (rules, _rule(target))
            if entry not in known:
                known.append(entry)
            moves[str(symbol)] = known.index(entry) if action is Shift else ~known.index(entry)
        usual = next((move for move, _ in Counter(moves.values()).most_common() if move < 0), None)
        states.append(({symbol: move for symbol, move in moves.items() if move != usual}, usual))
    return (
        _HEAD
        + _listing("RULES: tuple[tuple[str, int, str], ...]", rules)
        + '"""What each makes, of how many parts, by which method of the builder; with none, it is its part."""\n\n'
        + _listing("STATES: tuple[tuple[dict[str, int], int | None], ...]", states)
        + '"""The move for each symbol, and for any other: the next state, or ~ the rule to apply."""\n'
    )


def _rule(rule: lark.grammar.Rule) -> tuple[str, int, str]:
    hands_on = rule.options.expand1 and len(rule.expansion) == 1
    return str(rule.origin.name), len(rule.expansion), str(rule.alias or ("" if hands_on else rule.origin.name))


def _listing(name: str, rows: list[object]) -> str:
    text = " ".join(f"{row!r},".replace(": ", ":\0").replace("'", '"') for row in rows)
    body = textwrap.fill(text, 120, initial_indent="    ", subsequent_indent="    ").replace("\0", " ")
    return f"{name} = (\n{body}\n)\n"


if __name__ == "__main__":
    PATH.write_text(source(), encoding="utf-8")
