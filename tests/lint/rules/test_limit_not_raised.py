import pytest

from tests.lint import manifests as m
from tests.lint.helpers import assert_fixed, assert_found, changed_lines, scenario, succeeds
from tests.lint.manifests import memory, pod, workflow

JSON_PATCH = """podSpecPatch: '{"containers":[{"name":"main","resources":{"requests":{"memory":"{{=%s}}Mi"}}}]}'"""
BOTH = memory(m.GROWING, "requests") + "\nlimits:\n  "


def test_it_is_found_with_no_failure_scripted():
    assert_found("limit-not-raised", scenario(m.OVER_LIMIT), "retries", "(100Mi, 200Mi) while its limit stays at 250Mi")


@pytest.mark.parametrize(
    ("case", "improves"),
    [
        (scenario(workflow(pod(resources=BOTH + "memory: 250Mi")), failures=m.NEEDS_300MI), succeeds),
        (scenario(workflow(pod(resources=BOTH + "cpu: 1", container=m.CAPPED)), failures=m.NEEDS_300MI), succeeds),
        (scenario(workflow(pod(container=f"{JSON_PATCH % m.GROWING}\n{m.CAPPED}")), failures=m.NEEDS_300MI), succeeds),
    ],
)
def test_the_fix_improves_the_run(case, improves):
    assert_fixed("limit-not-raised", case, improves)


def test_the_limit_keeps_its_room_above_the_request():
    assert changed_lines(scenario(m.OVER_LIMIT), "limit-not-raised") == [
        "+           limits:",
        '+             memory: "{{=100 + 100 * asInt(retries) + 150}}Mi"',
    ]
