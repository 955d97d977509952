"""Every rule is registered, documented and tested, and its documentation is true."""

import re
from pathlib import Path

import pytest

import playground
from playground.lint import registry
from playground.lint.registry import RULES
from tests.lint.helpers import findings
from tools import findings_doc

ROOT = Path(__file__).parents[2]

every_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)


def examples(rule, heading):
    section = rule.doc.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"^```yaml\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)


def severities(text, code):
    return {finding.severity for finding in findings(playground.load(text)) if finding.code == code}


def test_every_rule_has_one_source_file_and_one_test_file_named_for_its_code():
    names = sorted(rule.code.replace("-", "_") for rule in RULES)
    assert names == sorted(path.stem for path in (ROOT / "playground/lint/rules").glob("[a-z]*.py"))
    assert names == sorted(path.stem.removeprefix("test_") for path in (ROOT / "tests/lint/rules").glob("test_*.py"))


@every_rule
def test_the_documentation_has_its_three_parts(rule):
    assert re.findall(r"^## (.+)", rule.doc, re.MULTILINE) == ["Why it matters", "Example", "Instead"]


@every_rule
def test_the_example_gives_the_finding_and_its_replacement_does_not(rule):
    assert examples(rule, "Example")
    for text in examples(rule, "Example"):
        assert rule.severity in severities(text, rule.code)
    for text in examples(rule, "Instead"):
        assert severities(text, rule.code) == set()


def test_the_manual_is_current():
    manual = findings_doc.PATH.read_text(encoding="utf-8")
    assert manual == findings_doc.render(), "Run `uv run python -m tools.findings_doc`."


def test_the_rule_in_the_contributors_guide_passes_its_tests(monkeypatch):
    guide = (ROOT / "docs/contributing.md").read_text(encoding="utf-8").partition("## Add a finding\n")[2]
    source, tests = re.findall(r"^````python\n(.*?)^````$", guide, re.DOTALL | re.MULTILINE)
    module, test_module = {}, {}
    exec(source, module)
    monkeypatch.setattr(registry, "RULES", (*RULES, module["RULE"]))
    exec(tests, test_module)
    test_module["test_it_is_found_with_no_failure_scripted"]()
    test_module["test_the_fix_shortens_the_run"]()
    test_module["test_short_waits_are_not_reported"]()
    test_the_example_gives_the_finding_and_its_replacement_does_not(module["RULE"])
