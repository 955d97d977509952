import pytest

from tests.lint.helpers import finding_of, findings, scenario


@pytest.mark.parametrize(
    ("written", "severity", "quoted"),
    [("“3”", "warning", '"3"'), ("3.10", "note", '"3.10"'), ("[a, {b: 1}]", "warning", """'["a", {"b": 1}]'""")],
)
@pytest.mark.parametrize("margin", ["", "> "])
def test_the_fix_quotes_just_that_value(written, severity, quoted, margin):
    text = margin + "inputs: {parameters: [{name: p, value: %s}]}  # was %s\n"
    finding = finding_of(scenario(text % (written, written)), "value-misread")
    assert finding.severity == severity
    assert finding.fix.manifest == text % (quoted, written)
    assert "value-misread" not in {one.code for one in findings(scenario(finding.fix.manifest))}


def test_a_list_over_several_lines_has_no_fix():
    case = scenario("inputs:\n  parameters:\n  - name: p\n    value:\n    - a\n")
    finding = finding_of(case, "value-misread")
    assert (finding.line, finding.fix) == (4, None)


def test_an_invisible_character_is_found_and_removed():
    text = "retryStrategy:\n  limit: 1\n  expression: lastRetry.exitCode == '137%s'\n"
    finding = finding_of(scenario(text % "\u200b"), "value-misread")
    assert (finding.severity, finding.location[:2], finding.fix.manifest) == ("warning", (3, 41), text % "")
