import json

import pytest

from tests.helpers.repositories import library, pod, pods, problems, run_alone, steps

X = "{{workflow.parameters.x}}"
V = "{{inputs.parameters.v}}"
INPUT = {"parameters": [{"name": "v"}]}


def patch(resources):
    return {"podSpecPatch": f"containers: [{{name: main, resources: {resources}}}]"}


def passing(value, template="work", **fields):
    return {"name": "a", "template": template, "arguments": {"parameters": [{"name": "v", "value": value}]}, **fields}


def value_of_x(*templates, **spec):
    """The stand-in for the parameter `x` of a library, which must run well with it."""
    probe = steps({"name": "run", "template": templates[0]["name"]}, passing(X, "probe"), name="top")
    result = run_alone(library("lib", probe, *templates, pod("probe", inputs=INPUT), **spec), "top")
    assert (result.phase, problems(result)) == ("Succeeded", [])
    return pods(result)[-1].inputs["v"]


@pytest.mark.parametrize(
    ("fields", "value"),
    [
        ({"timeout": V}, "1h"),
        ({"retryStrategy": {"limit": 1, "backoff": {"duration": V}}}, "10s"),
        ({"podSpecPatch": V}, "{}"),
        (patch(f"{{requests: {{memory: '{V}'}}}}"), "100Mi"),
        (patch(f"{{requests: {{memory: {V}Mi}}}}"), "100"),
        (patch(f"{{requests: {{memory: 8Gi}}, limits: {{memory: '{V}'}}}}"), "64Gi"),
        (patch(f"{{limits: {V} }}"), "{}"),
    ],
)
def test_a_value_fits_the_field_that_it_is_passed_down_to(fields, value):
    assert value_of_x(steps(passing(X)), pod("work", inputs=INPUT, **fields)) == value


@pytest.mark.parametrize(
    "when",
    [
        X,
        f"{X} == heads",
        f"'{X}' == 'two words'",
        f"'on' == '{X}'",
        f"{X} != 1",
        f"{X} > 10",
        f"!{X}",
        f"'{X}' =~ '^prod'",
        "{{=workflow.parameters['x'] == 'yes'}}",
    ],
)
def test_a_guarded_step_gets_to_run(when):
    text = library("lib", steps({"name": "a", "template": "work", "when": when}), pod("work"))
    assert len(pods(run_alone(text))) == 1


@pytest.mark.parametrize("test", ["== tails", "!= done", "< 5", "< {{workflow.parameters.x}}"])
def test_a_recursion_gets_to_end(test):
    again = {"name": "again", "template": "main", "when": "{{steps.flip.outputs.result}} " + test}
    result = run_alone(library("lib", steps({"name": "flip", "template": "work"}, again), pod("work")))
    assert (result.phase, len(pods(result))) == ("Succeeded", 1)


@pytest.mark.parametrize(
    ("first", "value"),
    [
        (passing("1h", withParam=X), ["a", "b"]),
        (passing("{{item.wait}}", withParam=X), [{"wait": "1h"}] * 2),
        (passing("{{=jsonpath(workflow.parameters.x, '$.job.wait')}}"), {"job": {"wait": "1h"}}),
        (passing("{{=sprig.fromJson(workflow.parameters.x).wait}}"), {"wait": "1h"}),
        (
            passing("{{item.wait}}", withParam="{{=toJson([jsonpath(workflow.parameters.x, '$.first')])}}"),
            {"first": {"wait": "1h"}},
        ),
    ],
)
def test_json_gets_the_shape_in_which_it_is_read(first, value):
    assert json.loads(value_of_x(steps(first), pod("work", inputs=INPUT, timeout=V))) == value


@pytest.mark.parametrize(("source", "item"), [("parameters", "{{item.wait}}"), ("parameters.wait", "{{item}}")])
def test_the_outputs_of_a_loop_fit_the_loop_that_reads_them(source, item):
    plan = pod("plan", outputs={"parameters": [{"name": "wait", "valueFrom": {"path": "/w"}}]})
    first = {"name": "plan", "template": "plan", "withItems": [1, 2]}
    second = passing(item, withParam=f"{{{{steps.plan.outputs.{source}}}}}")
    result = run_alone(library("lib", steps(first, second), plan, pod("work", inputs=INPUT, timeout=V)))
    assert [node.inputs for node in pods(result)[2:]] == [{"v": "1h"}] * 2


@pytest.mark.parametrize(
    ("declared", "value"), [({"enum": ["small", "large"]}, "small"), ({"default": "5"}, "5"), ({"value": ""}, "")]
)
def test_a_declaration_decides_where_no_use_does(declared, value):
    assert value_of_x(pod(), arguments={"parameters": [{"name": "x", **declared}]}) == value


def test_a_blank_default_is_replaced_where_no_run_could_use_it():
    arguments = {"parameters": [{"name": "x", "value": ""}]}
    assert value_of_x(steps(passing(X)), pod("work", inputs=INPUT, timeout=V), arguments=arguments) == "1h"
