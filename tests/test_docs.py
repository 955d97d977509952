"""What the README and docs/ show, name and count is so."""

import doctest
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from playground.cli import commands
from playground.model.releases import RELEASES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES += [ROOT / "benchmarks/README.md", ROOT / "tests/conformance/README.md"]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"```{language}\n(.*?)```", text(name), re.DOTALL)
    assert found
    return found


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text(encoding="utf-8")):
        file, _, anchor = target.partition("#")
        path = page.parent / file if file else page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path), target


def test_the_files_that_the_contributors_guide_names_exist():
    """For a file that the reader is told to write, its folder does."""
    folders = [ROOT, ROOT / "playground", ROOT / "playground/app", ROOT / "playground/app/views"]
    paths = [
        Path(name).parent if re.search(r"\b(Write|Create) `", line) else Path(name)
        for line in text("docs/contributing.md").splitlines()
        for name in re.findall(r"`([\w.]+/[\w./]*)`", line)
    ]
    assert len(paths) > 10
    assert [path for path in paths if not any((folder / path).exists() for folder in folders)] == []


# Each row of docs/limits.md, with the package and the constant that set it
LIMITS = {
    "Characters of text": ("support/yaml", "MAX_CHARACTERS"),
    "YAML and JSON files opened together on the page": ("app/state", "MAX_FILES"),
    "Bytes of all those files": ("app/state", "MAX_TOTAL_BYTES"),
    "Bytes of one of those files": ("app/state", "MAX_FILE_BYTES"),
    "Lines": ("support/yaml", "MAX_LINES"),
    "YAML values": ("support/yaml", "MAX_VALUES"),
    "YAML documents": ("support/yaml", "MAX_DOCUMENTS"),
    "YAML nesting": ("support/yaml", "MAX_DEPTH"),
    "Objects in one document": ("scenario/schema", "MAX_STRUCTS"),
    "Characters of a pasted fragment that is completed into a workflow": ("scenario/paste", "MAX_FRAGMENT_CHARACTERS"),
    "Workflows in a history of runs": ("scenario/evidence", "MAX_WORKFLOWS"),
    "Nodes of a finished run": ("scenario/replay", "MAX_NODES"),
    "Bytes of its compressed nodes": ("scenario/replay", "MAX_NODE_BYTES"),
    "Nodes of the cluster": ("scenario/file", "MAX_NODES"),
    "Actions": ("scenario/file", "MAX_ACTIONS"),
    "Runs for the odds": ("model", "MAX_RUNS"),
    "Those runs times the workflow's pods": ("chance", "MAX_CALLS"),
    "Those runs times its pods if each run is played pod by pod": ("chance", "MAX_PLAIN_CALLS"),
    "Samples of one job": ("scenario/file", "MAX_SAMPLES"),
    "Failures of one job": ("scenario/file", "MAX_FAILURES"),
    "Nodes in a run": ("argo/controller", "MAX_NODES"),
    "Edits that one recipe makes": ("recipes", "MAX_CHANGES"),
    "Attempts with no `limit`": ("argo/controller", "MAX_UNBOUNDED_ATTEMPTS"),
    "Characters of a template once its tags are replaced": ("argo/tags", "MAX_TEXT"),
    "Characters of a `podSpecPatch`": ("argo/pod", "MAX_PATCH_LENGTH"),
    "Characters of an expression": ("lang/expr", "MAX_SOURCE"),
    "Nesting of an expression or a value": ("lang/expr", "MAX_DEPTH"),
    "Evaluation steps of one expression": ("lang/expr", "MAX_STEPS"),
    "Characters of a string": ("lang/expr", "MAX_SIZE"),
    "Nesting of JSON": ("lang/go", "MAX_DEPTH"),
    "Characters of a regular expression": ("lang/go", "MAX_PATTERN_LENGTH"),
    "Tokens of a `when`": ("lang/when", "MAX_TOKENS"),
    "Digits of a quantity": ("cluster", "MAX_DIGITS"),
    "YAML and JSON files in a folder": ("disk", "MAX_FILES"),
    "Files and folders of any kind in it": ("disk", "MAX_ENTRIES"),
    "Characters of all its files": ("disk", "MAX_TOTAL_CHARACTERS"),
    "Characters of a manifest that gets one-click fixes": ("lint", "MAX_MANIFEST"),
    "Characters of a manifest that gets completion and hover": ("assist", "MAX_CHARACTERS"),
}


def constant(package, name):
    source = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "playground" / package).rglob("*.py"))
    (value,) = re.findall(rf"^{name} = ([\d_]+)", source, re.MULTILINE)
    return int(value)


def test_the_stated_limits_are_those_of_the_code():
    rows = re.findall(r"^\| ([^,|]+).* \| ([\d,]+) \|$", text("docs/limits.md"), re.MULTILINE)
    stated = {what: int(limit.replace(",", "")) for what, limit in rows}
    assert stated == {what: constant(*where) for what, where in LIMITS.items()}


@pytest.mark.parametrize("scenario", [*blocks("docs/formats.md", "yaml"), *blocks("docs/teaching.md", "yaml")])
def test_the_example_scenarios_pass_check(scenario):
    outcome = CliRunner().invoke(commands.main, ["check", "-"], input=scenario)
    assert outcome.exit_code == 0, outcome.output


def test_the_python_example():
    outcome = doctest.testfile(str(ROOT / "docs/formats.md"), module_relative=False, encoding="utf-8")
    assert (outcome.failed, outcome.attempted > 0) == (0, True)


def test_the_agreement_table_counts_the_recordings():
    """That those agree is what test_conformance.py and the tests of expr show."""
    recordings = (json.loads(path.read_text(encoding="utf-8")) for path in ROOT.glob("tests/conformance/*/*.json"))
    runs = Counter(release for entries in recordings for entry in entries for release in entry["argo"])
    disputed = yaml.safe_load(text("tests/conformance/disputed.yaml")).values()
    agreeing = runs - Counter(release for entry in disputed for release in entry["argo"])
    vectors = text("tests/conformance/vectors/expr.jsonl").count("\n")
    for name, release in RELEASES.items():
        row = f"| {name} | {release.version} | {agreeing[name]} of {runs[name]} | {vectors:,} of {vectors:,} |"
        if not release.released:
            row = f"| {name} | {release.version}, changed | {agreeing[name]} of {runs[name]} | |"
        assert row in text("docs/fidelity.md")
    released = [name for name, release in RELEASES.items() if release.released]
    agree, total = (sum(count[name] for name in released) for count in (agreeing, runs))
    assert f"{agree:,} of {total:,} [recorded runs]" in text("README.md")


@pytest.mark.parametrize("page", ["README.md", "docs/fidelity.md"])
def test_the_commands_that_are_shown_run(page):
    """All but those that serve the page or run the tests, which the browser tests and CI do."""
    programs = {"python": [sys.executable], "retry-playground": [sys.executable, "-m", "playground"]}
    lines = re.findall(r"^uv run (python|retry-playground) (\w[^#\n]*)", "".join(blocks(page, "sh")), re.MULTILINE)
    assert lines
    for program, arguments in lines:
        subprocess.run([*programs[program], *arguments.split()], cwd=ROOT, check=True, capture_output=True)
