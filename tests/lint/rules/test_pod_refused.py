import pytest

import playground
from tests.helpers.runs import manifest
from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, scenario, succeeds


def test_it_is_found_with_no_failure_scripted():
    assert_found("pod-refused", scenario(m.OVER_LIMIT), "podSpecPatch", "Attempt 3 of `main`")


def test_the_fix_improves_the_run():
    assert_fixed("pod-refused", scenario(m.OVER_LIMIT, failures=m.NEEDS_300MI), succeeds)


def test_the_message_says_what_to_write():
    result = playground.simulate(scenario(m.OVER_LIMIT, failures=m.NEEDS_300MI))
    assert "Give `limits` the same" in next(one.message for one in result.findings if one.code == "pod-refused")


@pytest.mark.parametrize(
    ("argo", "archives", "severities"), [("4.1", False, ["note"]), ("4.1", True, []), ("3.6", True, ["error"])]
)
def test_a_resource_template_has_a_wait_container_to_patch_only_if_logs_are_archived(argo, archives, severities):
    work = {"name": "work", "resource": {"action": "create", "manifest": "{apiVersion: v1, kind: ConfigMap}"}}
    text = manifest(work, podSpecPatch="containers: [{name: wait, workingDir: /w}]", archiveLogs=archives)
    found = playground.simulate(scenario(text), argo=argo).findings
    assert [one.severity for one in found if one.code == "pod-refused"] == severities
