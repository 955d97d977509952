from playground.model.scenario import FailureRule, Outcome
from tests.lint.helpers import codes, example, finding_of, scenario
from tests.lint.manifests import pod, workflow

CODE = "disk-not-raised"


def test_it_names_the_field_to_raise():
    message = finding_of(example(CODE), CODE).message
    assert "Its retries get no more. Raise `resources.limits.ephemeral-storage`" in message


def test_a_disk_that_grows_and_an_eviction_by_the_node_are_not_reported():
    growing = workflow(pod(resources='limits: {ephemeral-storage: "{{=1 + asInt(retries)}}Gi"}'))
    assert CODE not in codes(scenario(growing, failures=example(CODE).failures))
    assert CODE not in codes(scenario(workflow(pod()), "evicted"))


def test_an_eviction_that_names_the_wait_container_is_explained():
    said = "The node was low on resource: ephemeral-storage. Container wait was using 44Ki, request is 0."
    failures = (FailureRule(sequence=(Outcome("evicted", 137, message=said),)),)
    message = finding_of(scenario(workflow(pod("")), failures=failures), CODE).message
    assert "need not be what filled the disk. Raise `resources.requests.ephemeral-storage`" in message
