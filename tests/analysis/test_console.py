from playground.analysis import console
from tests.helpers.runs import growing, manifest, pod, run

TEXT = manifest(growing(), arguments={"parameters": [{"name": "region", "value": "eu"}]})


def answers(source, scopes):
    return [console.evaluate(source, scope).to_dict() for scope in scopes]


def test_the_two_scopes_of_an_attempt_differ():
    scopes = console.scopes(run(TEXT, ["oom", 3]), "wf(1)")
    assert [scope.key for scope in scopes] == ["expression", "tags"]
    assert [answer["text"] for answer in answers("lastRetry.exitCode", scopes)] == ["3", "137"]
    expression, tags = answers("workflow.parameters.region", scopes)
    assert (expression["stage"], tags["text"], tags["type"]) == ("compile", "eu", "string")


def test_a_tag_may_keep_its_braces():
    scopes = console.scopes(run(TEXT, ["oom"]), "wf(1)")
    assert answers("{{=asInt(retries) + 1}}", scopes) == [{"type": "int", "text": "2", "json": "2"}]


def test_the_release_decides_what_exists():
    (tags,) = console.scopes(run(TEXT, ["oom"], argo="3.6"), "wf")
    assert tags.variables["retries"] == "1"
    assert "lastRetry.exitCode" not in tags.variables


def test_now_is_the_time_of_the_attempt():
    scopes = console.scopes(run(TEXT, ["oom", "oom"]), "wf(1)")
    assert [answer["text"] for answer in answers("now().Second()", scopes)] == ["20", "10"]


def test_a_pod_with_no_strategy_has_only_its_tags():
    result = run(manifest(pod()))
    (tags,) = console.scopes(result, "wf")
    assert "retries" not in tags.variables
    assert tags.variables["workflow.name"] == "wf"
    assert console.scopes(result, "gone") == []
