"""The examples in docs/commands.md, odds.md and tuning.md print what those pages show."""

import re
import shlex
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = "".join((DOCS / name).read_text(encoding="utf-8") for name in ("commands.md", "odds.md", "tuning.md"))
FILES = re.findall(r"This is `(.+)`:\n\n```yaml\n((?s:.*?))```", MANUAL)
EXAMPLES = dict(re.findall(r"```console\n\$ retry-playground (.+)\n((?s:.*?))```", MANUAL))


def test_the_examples_are_found():
    assert len(EXAMPLES) == MANUAL.count("```console") > 0


@pytest.mark.parametrize("arguments", EXAMPLES)
def test_example(command, write, arguments):
    """An example may stop early, with a line of dots."""
    for name, text in FILES:
        write(name, text)
    shown, dots, _ = EXAMPLES[arguments].partition("...\n")
    printed = command(*shlex.split(arguments)).stdout
    assert (printed[: len(shown)] if dots else printed) == shown
