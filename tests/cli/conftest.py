import textwrap

import pytest
import yaml
from click.testing import CliRunner

from playground.cli import main


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `retry-playground` in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, **options: CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


@pytest.fixture
def write(tmp_path):
    """Writes a manifest or, given any of a scenario's fields, a scenario with the manifest from its third line."""

    def write(name, text, **fields):
        if fields:
            text = f"scenario: 1\nmanifest: |\n{textwrap.indent(text, '  ')}{yaml.safe_dump(fields)}"
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return text

    return write
