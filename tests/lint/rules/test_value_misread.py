import playground
from tests.lint.helpers import changed_lines, finding_of, scenario
from tests.lint.manifests import pod, workflow


def test_typographic_quotes_are_a_warning_and_are_straightened():
    case = scenario(workflow(pod("limit: “3”")))
    assert finding_of(case, "value-misread").severity == "warning"
    assert changed_lines(case, "value-misread") == ["-       limit: “3”", '+       limit: "3"']


def test_an_unquoted_version_is_a_note_that_one_run_already_fixes():
    case = scenario(workflow(pod(), spec="arguments:\n  parameters:\n  - {name: python, value: 3.10}\n"))
    (finding,) = [one for one in playground.simulate(case).findings if one.code == "value-misread"]
    assert finding.severity == "note"
    assert finding.fix.manifest == case.manifest.replace("3.10", '"3.10"')
