import pytest

from tests.lint.helpers import (
    assert_found,
    codes,
    scenario,
)
from tests.lint.manifests import pod, workflow

CODE = "create-is-retried"


def creating(metadata, strategy="limit: 2"):
    resource = f"resource:\n  action: create\n  manifest: |\n    kind: ConfigMap\n    metadata:\n      {metadata}"
    return scenario(workflow(pod(strategy, container=resource)))


def test_a_name_that_is_the_same_for_each_attempt():
    assert_found(CODE, creating("name: {{workflow.name}}-marker"), "action", "creates `{{workflow.name}}-marker`")


@pytest.mark.parametrize(
    "case",
    [
        creating("generateName: marker-"),
        creating("name: marker-{{retries}}"),
        creating("name: {{pod.name}}"),
        creating("name: marker", ""),
        creating("name: marker", "limit: 0"),
    ],
)
def test_a_new_name_or_a_single_attempt_is_not_reported(case):
    assert CODE not in codes(case)
