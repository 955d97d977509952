"""What the tests of lint rules share: ways to get a scenario's findings, and two assertions about them."""

import difflib
import json
import re
from dataclasses import replace
from textwrap import indent

import yaml

import playground
from playground import lint
from playground.lint.registry import RULES
from playground.model.scenario import Scenario
from playground.scenario.file.format import parse_failures
from playground.support.work import run_to_end


def scenario(manifest, fail="", **fields):
    """`fail` is written as for `--fail`, such as "oom,1"."""
    return Scenario(manifest, **{"failures": (parse_failures(fail),) if fail else (), **fields})


def findings(case):
    """Those of the scenario's own run and of the trial runs, with their fixes."""
    return run_to_end(lint.complete(case, playground.simulate(case)))


def finding_of(case, code):
    """The one finding with this code."""
    (finding,) = [one for one in findings(case) if one.code == code]
    return finding


def codes(case):
    return {finding.code for finding in findings(case)}


def example(code):
    """The scenario under "Example" in a rule's documentation."""
    return _documented(code, "Example")


def replacement(code):
    """The scenario under "Instead" in a rule's documentation."""
    return _documented(code, "Instead")


def _documented(code, heading):
    doc = next(rule.doc for rule in RULES if rule.code == code)
    return playground.load(re.search(rf"## {heading}\n.*?```yaml\n(.*?)```", doc, re.DOTALL)[1])


def warnings_and_errors(case):
    return {finding.code for finding in findings(case) if finding.severity != "note"}


def reproduced(case, finding):
    """The scenario with the failures that show a finding."""
    return case if finding.failures is None else replace(case, failures=finding.failures)


def line_of(case, finding):
    return case.manifest.splitlines()[finding.line - 1]


def changed_lines(case, code):
    lines = difflib.ndiff(case.manifest.splitlines(), finding_of(case, code).fix.manifest.splitlines())
    return [line for line in lines if line[0] in "+-"]


def assert_found(code, case, on_line, said):
    """The finding is on a line with `on_line`, its message has `said`, and its failures reproduce it in one run."""
    finding = finding_of(case, code)
    assert on_line in line_of(case, finding), line_of(case, finding)
    assert said in finding.message, finding.message
    assert code in {one.code for one in playground.simulate(reproduced(case, finding)).findings}


def assert_fixed(code, case, improves):
    """In every style of YAML, the fix removes the finding, and `improves(result before, result after)` holds."""
    for style, restyle in STYLES.items():
        styled = replace(case, manifest=restyle(case.manifest))
        finding = finding_of(styled, code)
        assert finding.fix, f"no fix in the {style} style"
        broken = reproduced(styled, finding)
        fixed = replace(broken, manifest=finding.fix.manifest)
        after = playground.simulate(fixed)
        assert code not in {one.code for one in after.findings}, style
        assert improves(playground.simulate(broken), after), style
        if style == "windows":
            assert fixed.manifest.count("\n") == fixed.manifest.count("\r\n")
        if style == "json" and "---" not in fixed.manifest:
            json.loads(fixed.manifest)


def succeeds(before, after):
    return before.phase != "Succeeded" and after.phase == "Succeeded"


def fails(before, after):
    return before.phase == "Succeeded" and after.phase == "Failed"


def fewer_pods(before, after):
    return after.unfinished is None and _pods(after) < _pods(before)


def more_pods(before, after):
    return _pods(after) > _pods(before)


def _pods(result):
    return sum(node.pod is not None for node in result.nodes)


def _dumped(manifest, dump, between="\n---\n"):
    return between.join(map(dump, yaml.safe_load_all(manifest)))


STYLES = {
    "block": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "fenced": lambda text: f"Here it is:\n```yaml\n{text}```\n",
    "quoted": lambda text: indent(text, "> ", lambda line: True),
    "flow": lambda text: _dumped(
        text, lambda data: yaml.safe_dump(data, default_flow_style=True, width=9999, sort_keys=False)
    ),
    "json": lambda text: _dumped(text, lambda data: json.dumps(data, indent=2)),
}
