"""Imports point one way, and the core touches nothing outside itself."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "playground"
LAYERS = [
    "cli",
    "site",
    "app",
    "analysis",
    "lint",
    "trials",
    "explain",
    "scenario",
    "argo",
    "cluster",
    "lang",
    "support",
    "model",
]
CORE = LAYERS[LAYERS.index("analysis") :]
OUTSIDE_WORLD = {"panel", "bokeh", "param", "tornado", "click", "os", "pathlib", "shutil", "tempfile", "time"} | {
    *("socket", "ssl", "http", "requests", "urllib.request", "subprocess", "threading", "asyncio", "random")
}


def imports(layer):
    files = [*PACKAGE.glob(f"{layer}.py"), *(PACKAGE / layer).rglob("*.py")]
    assert files
    for path in files:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                yield from ((path.name, f"{node.module}.{alias.name}") for alias in node.names)


def is_within(name, modules):
    return any(name == module or name.startswith(f"{module}.") for module in modules)


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_point_down(layer):
    above = [f"playground.{name}" for name in LAYERS[: LAYERS.index(layer)]]
    assert [(file, name) for file, name in imports(layer) if is_within(name, above)] == []


@pytest.mark.parametrize("layer", CORE)
def test_the_core_has_no_page_files_clock_or_network(layer):
    assert [(file, name) for file, name in imports(layer) if is_within(name, OUTSIDE_WORLD)] == []
