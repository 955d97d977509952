"""The import structure: layers point down, modules form no cycle, and the core touches nothing outside itself."""

import ast
import subprocess
import sys
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    "cli",
    "site",
    "app",
    "disk",
    "assist",
    "recipes",
    "analysis",
    "tuning",
    "chance",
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
CORE = LAYERS[LAYERS.index("assist") :]
OUTSIDE_WORLD = {"panel", "bokeh", "param", "tornado", "click", "os", "pathlib", "shutil", "tempfile", "time"} | {
    *("socket", "ssl", "http", "requests", "urllib.request", "subprocess", "threading", "asyncio", "random")
}
ENTRY_POINTS = {"playground.cli.commands", "playground.app.server", "playground.site.browser_page"}
"""The modules that own a process: the command, the server, and the static site's worker."""
PANEL_PACKAGES = {"playground.app", "playground.site"}


class Import(NamedTuple):
    module: str  # the one that imports
    name: str  # what it imports, as a dotted name
    is_in_function: bool


@cache
def sources():
    """The text of each module, by its dotted name."""
    names = {path: path.relative_to(ROOT).with_suffix("").parts for path in (ROOT / "playground").rglob("*.py")}
    return {".".join(name).removesuffix(".__init__"): path.read_text(encoding="utf-8") for path, name in names.items()}


def imports_of(module, source):
    """Every import, also those inside functions and under `TYPE_CHECKING`."""
    nodes = list(ast.walk(ast.parse(source)))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{module} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            is_in_function = any(function.lineno <= node.lineno <= function.end_lineno for function in functions)
            yield from (Import(module, prefix + alias.name, is_in_function) for alias in node.names)


@cache
def all_imports():
    return [found for module, source in sources().items() for found in imports_of(module, source)]


def imports_in(layer):
    found = [one for one in all_imports() if is_within(one.module, [f"playground.{layer}"])]
    assert found
    return found


def is_within(name, modules):
    return any(name == module or name.startswith(f"{module}.") for module in modules)


def find_cycle(imports, modules):
    """The modules of one import cycle, or nothing."""
    graph = TopologicalSorter()
    for one in imports:
        graph.add(one.module, one.name if one.name in modules else one.name.rpartition(".")[0])
    try:
        graph.prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def test_every_package_is_a_layer():
    assert {path.parent.name for path in ROOT.glob("playground/*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS[1:])
def test_imports_point_down(layer):
    above = [f"playground.{name}" for name in ("api", *LAYERS[: LAYERS.index(layer)])]
    assert [one for one in imports_in(layer) if is_within(one.name, above)] == []


@pytest.mark.parametrize("layer", CORE)
def test_the_core_has_no_page_files_clock_or_network(layer):
    assert [one for one in imports_in(layer) if is_within(one.name, OUTSIDE_WORLD)] == []


def test_there_is_no_import_cycle():
    assert find_cycle(all_imports(), sources()) == []


@pytest.mark.parametrize("hidden", ["def f():\n    from p import a", "if TYPE_CHECKING:\n    from p.a import A"])
def test_a_hidden_cycle_is_found(hidden):
    modules = {"p.a": "import p.b", "p.b": hidden}
    imports = [one for module, source in modules.items() for one in imports_of(module, source)]
    assert set(find_cycle(imports, modules)) == modules.keys()


def test_functions_import_only_to_keep_panel_out_of_the_commands():
    deferred = [one for one in all_imports() if one.is_in_function]
    keeping_panel_out = [one for one in imports_in("cli") if is_within(one.name, PANEL_PACKAGES)]
    assert set(deferred) == set(keeping_panel_out)


def test_the_commands_start_without_panel():
    script = "import sys, playground.cli; print(sorted({'panel', 'bokeh'} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "[]"


def test_only_entry_points_tune_the_garbage_collector():
    assert {one.module for one in all_imports() if is_within(one.name, ["gc"])} <= ENTRY_POINTS


def test_no_module_makes_up_its_attributes():
    assert [module for module, source in sources().items() if "\ndef __getattr__(" in source] == []
