import json
from pathlib import Path

import pytest

from playground import lint
from playground.model.errors import ScenarioError
from playground.model.location import Location
from playground.model.phases import Phase
from playground.model.result import Result
from playground.model.scenario import ControllerSettings, Scenario
from playground.scenario import reader
from playground.scenario.outline import ParameterOutline, TemplateOutline, outline
from playground.scenario.prepare import prepare
from playground.scenario.schema import fields as schema

CONFORMANCE = Path(__file__).parents[1] / "conformance"
HEAD = "kind: Workflow\nmetadata: {name: a}\nspec:\n  entrypoint: work\n  templates:\n  - name: work\n"


def submit(*fields, argo="4.1"):
    """A workflow whose one template has these lines, from line 7 on."""
    return prepare(Scenario(HEAD + "".join(f"    {line}\n" for line in fields)), argo)


def findings(submission):
    """The findings that come of reading the text. A run that has not started gives no others."""
    return lint.of_run(submission, Result(submission.release.name, "a", Phase.RUNNING, "", 0, ()))


def template(submission):
    return submission.main.data["spec"]["templates"][0]


def test_a_template_is_written_back_as_go_would():
    submission = submit(
        "retryStrategy: {expression: '', limit: 0, backoff: null}",
        "container: {args: [], resources: {limits: {memory: 1024Mi, cpu: 0.5}}, image: a}",
        "daemon: false",
    )
    container = {"name": "", "image": "a", "resources": {"limits": {"cpu": "500m", "memory": "1Gi"}}}
    empty = {"inputs": {}, "outputs": {}, "metadata": {}}
    expected = {"name": "work", **empty, "daemon": False, "container": container, "retryStrategy": {"limit": 0}}
    assert json.dumps(template(submission)) == json.dumps(expected)


@pytest.mark.parametrize(
    ("written", "value", "mended"),
    [
        ("3", "3", None),
        ("True", "true", None),
        ("1e3", "1000", "1e3"),
        ("3.10", "3.1", "3.10"),
        ("no", "false", "no"),
        ("0.0000001", "0.0000001", None),
        ("9007199254740993", "9007199254740992", "9007199254740993"),
        ("[a, 1]", "", '["a", 1]'),
    ],
)
def test_a_parameters_value_becomes_text(written, value, mended):
    submission = submit(f"inputs: {{parameters: [{{name: p,\n     value: {written}\n     }}]}}")
    assert template(submission)["inputs"]["parameters"][0]["value"] == value
    fixed = [template(prepare(Scenario(finding.fix.manifest))) for finding in findings(submission)]
    assert [one["inputs"]["parameters"][0]["value"] for one in fixed] == ([mended] if mended else [])


@pytest.mark.parametrize(
    ("name", "line", "words"),
    [
        ("schema-float-factor", 13, "`backoff.factor` must be a whole number"),
        ("schema-number-duration", 13, 'Put it in quotes: "5"'),
        ("schema-tag-in-resources", 16, "podSpecPatch: |\n  containers:\n  - name: main"),
        ("variable-in-resources-field", 22, 'memory: "{{workflow.parameters.ram}}"'),
    ],
)
def test_what_argo_cannot_decode_is_refused_at_its_line_in_the_file(name, line, words):
    with pytest.raises(ScenarioError) as caught:
        reader.load((CONFORMANCE / "undecodable" / f"{name}.yaml").read_text())
    assert caught.value.line == line
    assert words in caught.value.message


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("inputs: {parameters: [{name: n}]}", 'the boolean false here. Put it in quotes: "n"'),
        ("container: {args: [sleep, 5]}", "Each item of `args` must be text"),
        ("container: {command: echo}", "must be a list"),
        ("container: {resources: {limits: {memory: 1GB}}}", "must be a quantity"),
        ("podSpecPatch: {containers: []}", "`podSpecPatch: |`"),
        ("parallelism: '{{workflow.parameters.p}}'", "takes no tags"),
        ("retryStrategy: {limit: 3000000000}", "32 bits"),
        ("retryStrategy: 3", "must be a mapping"),
        ("failFast: 'true'", "true or false"),
        ("steps: [{name: a}]", "list of lists"),
        ("steps: [[{name: a, withItems: '{{x}}'}]]", "withParam"),
        ("plugin: {a: 1, b: 2}", "exactly one key"),
    ],
)
def test_a_wrong_type_names_its_line_and_the_way_out(field, words):
    with pytest.raises(ScenarioError) as caught:
        submit(field)
    assert caught.value.line == 7
    assert words in caught.value.message


@pytest.mark.parametrize(
    ("field", "code", "words"),
    [
        ("retryStrategy: {retryOn: Always}", "unknown-field", "`retryPolicy`?"),
        ("retry_strategy: {}", "unknown-field", "`retryStrategy`?"),
        ("retryStrategy: {maxDuration: 1m}", "unknown-field", "belongs under `backoff`"),
        ("resources: {}", "unknown-field", "belongs under `container`"),
        ("container: {retryStrategy: {}}", "setting-has-no-effect", "indent it less"),
        ("dag: {tasks: [{name: a, withParams: x}]}", "unknown-field", "`withParam`?"),
        ("steps: [[{name: a, podSpecPatch: x}]]", "unknown-field", "on the template that is called"),
        ("dag: {tasks: [{name: a, when: '{{tasks.b.outputs.exitCode}}'}]}", "unknown-field", "`tasks.b.exitCode`?"),
        ("dag: {tasks: [{name: a, retryStrategy: {}}]}", "setting-has-no-effect", "A task takes no"),
        ("steps: [[{name: a, retryStrategy: {}}]]", "setting-has-no-effect", "Argo refuses"),
        ("synchronization: {mutex: {name: a}}", "not-in-this-release", "was last in Argo 3.7"),
    ],
)
def test_a_field_that_argo_does_not_read_gets_a_finding(field, code, words):
    (finding,) = findings(submit(field))
    assert (finding.code, finding.line) == (code, 7)
    assert words in finding.message
    assert finding.fix is None or prepare(Scenario(finding.fix.manifest)).facts == ()


def test_a_field_of_a_later_release_is_dropped():
    older, newer = (submit("retryStrategy: {backoff: {cap: 1m}}", argo=argo) for argo in ("3.6", "3.7"))
    assert template(older)["retryStrategy"] == {"backoff": {}}
    assert "came with Argo 3.7" in findings(older)[0].message
    assert (template(newer)["retryStrategy"], newer.facts) == ({"backoff": {"cap": "1m"}}, ())


def test_a_bare_y_is_a_boolean_and_gets_a_finding_only_among_words():
    submission = submit("steps: [[{template: work, withItems: [x, y]},\n      {template: work, withItems: [y, n]}]]")
    assert [step["withItems"] for step in template(submission)["steps"][0]] == [["x", True], [True, False]]
    (finding,) = findings(submission)
    assert '[x, "y"]' in finding.fix.manifest


def test_findings_are_bounded():
    assert len(findings(submit(*(f"x{number}: 1" for number in range(500))))) == 101


def test_the_controllers_defaults_take_a_number_as_text():
    defaults = {"spec": {"retryStrategy": {"backoff": {"duration": 5}, "limt": 1}}}
    submission = prepare(Scenario(HEAD, controller=ControllerSettings(defaults)))
    assert submission.workflow_defaults.data["spec"]["retryStrategy"] == {"backoff": {"duration": "5"}}
    assert [(finding.code, finding.line) for finding in findings(submission)] == [("unknown-field", None)]


def test_the_schema_names_only_types_that_can_be_read():
    used = {field.type.rpartition("]")[2] for name in schema.TYPES for field in schema.fields_of(name).values()}
    assert used - schema.TYPES.keys() == {
        *("string", "bool", "int32", "int64", "AnyString", "IntOrString"),
        *("Quantity", "Items", "Plugin", "Object", "Ignored"),
    }


def test_the_outline_lists_what_can_be_scripted_and_set():
    text = HEAD + (
        "    inputs: {parameters: [{name: day}]}\n"
        "    steps: [[{name: each, template: group, withItems: [1]}, {name: own, inline: {container: {}}}]]\n"
        "  - {name: group, dag: {tasks: [{name: scan, template: pod}]}}\n"
        "  - {name: pod, script: {}, outputs: {parameters: [{name: found}]}}\n"
        "  arguments: {parameters: [{name: size, value: s, enum: [s, l]}]}\n"
    )
    found = outline(prepare(Scenario(text)))
    assert found.templates == (
        TemplateOutline("work", "steps", Location(6, 5), (), False, ()),
        TemplateOutline("group", "dag", Location(9, 5), ("each",), True, ()),
        TemplateOutline("pod", "script", Location(10, 5), ("scan",), True, ("found",)),
        TemplateOutline("", "container", Location(8, 73), ("own",), False, ()),
    )
    assert found.parameters == (
        ParameterOutline("size", "s", ("s", "l"), Location(11, 28)),
        ParameterOutline("day", None, (), Location(7, 27)),
    )
