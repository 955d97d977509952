from playground.assist import tag_values
from playground.support.work import run_to_end
from tests.assist.carets import in_template
from tests.helpers import runs

PATCH = """\
retryStrategy: {limit: 9}
podSpecPatch: |
  containers:
  - name: main
    resources: {limits: {memory: "{{=min(2 + 2 * asInt(retries), 4)}}Gi"}}
"""


def shown(text, *failures, step=None, **fields):
    """The source of each tag or expression that has values, with their summary."""
    result = runs.run(text, *failures, **fields)
    node = next((node for node in result.nodes if node.attempt and node.step == step), None) if step else None
    lines = text.splitlines()

    def source(start, end):
        inner = lines[start.line - 1 : end.line]
        inner[-1] = inner[-1][: end.column - 1]
        return "\n".join(inner)[start.column - 1 :]

    return [
        (source(each.start, each.end), each.summary) for each in run_to_end(tag_values.evaluate(result, shown=node))
    ]


def test_a_formula_has_a_value_for_each_attempt_with_its_unit():
    expected = [("{{=min(2 + 2 * asInt(retries), 4)}}", "2Gi, 4Gi, 4Gi")]
    assert shown(in_template(PATCH), ["oom", "oom"]) == expected
    assert shown(in_template(PATCH).replace("\n", "\r\n"), ["oom", "oom"]) == expected


def test_many_values_are_cut_short_but_for_the_last():
    assert (
        shown(in_template("retryStrategy: {limit: 9}\nschedulerName: s{{retries}}"), [1] * 8)[0][1]
        == "0, 1, 2, 3, 4, …, 8"
    )


def test_a_folded_and_escaped_tag_is_found():
    text = in_template("retryStrategy: {limit: 1}\nschedulerName: '{{=retries == ''0''\n  ? ''a'' : ''b''}}'")
    assert shown(text, [1]) == [("{{=retries == ''0''\n      ? ''a'' : ''b''}}", "a, b")]


def test_a_tag_that_the_release_leaves_says_so():
    text = in_template("retryStrategy: {limit: 1}\nschedulerName: '{{=lastRetry.exitCode}}'")
    assert [shown(text, [7], argo=argo)[0][1] for argo in ("3.6", "3.7")] == ["no value", "0, 7"]


def test_a_retry_expression_has_a_value_after_each_failure():
    text = in_template("retryStrategy:\n  expression: lastRetry.exitCode == '137'")
    assert shown(text, ["oom", 1]) == [("lastRetry.exitCode == '137'", "true, false")]
    assert shown(text) == []


def test_the_shown_step_is_preferred_and_else_the_one_with_most_attempts():
    text = runs.manifest(runs.steps(["a", "b"]), runs.growing())
    failures = [{"step": "a", "sequence": [1]}, {"step": "b", "sequence": [1, 1]}]
    assert shown(text, *failures, step="a")[0][1] == "100Mi, 200Mi"
    assert shown(text, *failures)[0][1] == "100Mi, 200Mi, 300Mi"


def test_the_same_tag_in_a_caller_and_its_callee_has_the_values_of_each():
    tag = "{{inputs.parameters.v}}"
    step = {"name": "a", "withItems": [1, 2], "arguments": {"parameters": [{"name": "v", "value": tag + "-{{item}}"}]}}
    main = runs.steps([step], inputs={"parameters": [{"name": "v", "value": "x"}]})
    text = runs.manifest(main, runs.pod(inputs={"parameters": [{"name": "v"}]}, schedulerName=tag))
    assert sorted(shown(text)) == [(tag, "x"), (tag, "x-1, x-2"), ("{{item}}", "1, 2")]


def test_a_tag_in_the_defaults_has_values_and_one_in_an_unused_template_has_none():
    defaults = {"retryStrategy": {"limit": 1}, "podSpecPatch": runs.GROWING}
    text = runs.manifest(runs.pod(), runs.pod("unused", schedulerName="{{=1}}"), templateDefaults=defaults)
    assert [summary for _, summary in shown(text, [1])] == ["100Mi, 200Mi"]


def test_the_workflow_patch_is_not_credited_with_the_values_of_a_template():
    text = runs.manifest(runs.growing(), podSpecPatch='{"hostname": "{{=100 * (asInt(retries) + 1)}}"}')
    assert [summary for _, summary in shown(text, [1])] == ["100Mi, 200Mi"]
