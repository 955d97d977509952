import random

import pytest
import yaml

import playground
from playground.app import lessons
from playground.assist import vocabulary
from playground.assist.completion import complete
from playground.assist.context import MAX_CHARACTERS
from playground.assist.hover import hover
from playground.assist.value_completion import CHOICES
from playground.model.releases import RELEASES
from playground.model.scenario import Scenario
from tests.assist.carets import accept, completion, in_template, labels
from tests.helpers import runs


def ladder(argo, formula):
    text = accept("‸", "Workflow", argo)
    for label in ("retryStrategy", "limit", "3"):
        text = accept(text, label, argo)
    text = accept(accept(text.replace("‸", "\n      ‸"), "retryPolicy", argo), "Always", argo)
    return accept(accept(text.replace("‸", "\n    ‸"), "podSpecPatch: memory", argo), formula, argo).replace("‸", "")


@pytest.mark.parametrize("argo", RELEASES)
@pytest.mark.parametrize(("formula", "sizes"), [("Double on each retry", "1248"), ("Add 1Gi on each retry", "1234")])
def test_completion_alone_leads_from_nothing_to_a_sound_ladder(argo, formula, sizes):
    result = runs.run(ladder(argo, formula), ["oom"] * 3, argo=argo)
    assert [node.pod.limits["memory"] for node in result.nodes if node.pod] == [f"{size}Gi" for size in sizes]
    assert result.phase == "Succeeded"
    assert [finding.code for finding in result.findings if finding.severity != "note"] == []


# Fields


def test_the_fields_that_matter_come_first_and_those_present_are_left_out():
    assert labels(in_template("retryStrategy:\n  limit: 2\n  ‸")) == [
        "retryPolicy",
        "expression",
        "backoff",
        "affinity",
    ]


def test_a_template_is_offered_no_second_type():
    assert {"steps", "script"} <= set(labels("templates:\n- name: a\n  ‸"))
    assert {"steps", "script"}.isdisjoint(labels(in_template("‸")))


@pytest.mark.parametrize("argo", RELEASES)
@pytest.mark.parametrize(
    "place", ["‸", "retryStrategy:\n  ‸", "retryStrategy:\n  backoff:\n    ‸", "synchronization:\n  ‸"]
)
def test_the_release_decodes_every_offered_field(argo, place):
    names = labels(in_template(place), argo, kind="field")
    indent = "\n" + " " * (len(place.rpartition("\n")[2]) - 1)
    dropped = ("unknown-field", "not-in-this-release", "setting-has-no-effect", "field-dropped")

    def complaints(fields):
        text = in_template(place.replace("‸", indent.join(f"{name}: null" for name in fields)))
        return [each.message for each in runs.run(text, argo=argo).findings if each.code in dropped]

    assert names
    assert complaints(names) == []
    assert complaints([*names, "nonsense"]) != []


def test_a_field_is_offered_only_in_the_releases_that_have_it():
    text = in_template("retryStrategy:\n  backoff:\n    ‸")
    assert [argo for argo in RELEASES if "cap" not in labels(text, argo)] == ["3.5", "3.6"]


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ("retryStrategy:\n  li‸", "limit", "retryStrategy:\n  limit: ‸"),
        ("retryStrategy:\n  li‸mt: 2", "limit", "retryStrategy:\n  limit‸: 2"),
        ("retryStrategy: {limit: 2, ba‸}", "backoff", "retryStrategy: {limit: 2, backoff: {‸}}"),
        ('{"retryStrategy": {"li‸"}}', "limit", '{"retryStrategy": {"limit‸"}}'),
        (
            "retryStrategy:\n  affinity:\n    ‸",
            "nodeAntiAffinity",
            "retryStrategy:\n  affinity:\n    nodeAntiAffinity: {}‸",
        ),
        ("- name: a\n  st‸", "steps", "- name: a\n  steps:\n  - - name: ‸"),
        ("templates:\n- ‸", "inputs", "templates:\n- inputs:\n    ‸"),
        ("templates:\n  ‸", "name", "templates:\n  - name: ‸"),
        ("steps:\n- ‸", "name", "steps:\n- - name: ‸"),
        ("container:\n  ‸", "command", "container:\n  command: [‸]"),
        ("tolerations:\n- ‸", "effect", "tolerations:\n- effect: ‸"),
        ("podSpecPatch: |\n  ‸", "containers", "podSpecPatch: |\n  containers:\n  - name: ‸"),
        ("podSpecPatch: |\n  containers:\n  - name: ‸", "main", "podSpecPatch: |\n  containers:\n  - name: main‸"),
        ("""podSpecPatch: '{"containers":[{"res‸""", "resources", """podSpecPatch: '{"containers":[{"resources‸"""),
        ("retryStrategy:\n  retryPolicy: 'On‸'", "OnError", "retryStrategy:\n  retryPolicy: 'OnError‸'"),
    ],
)
def test_accepting_writes_what_fits_there(text, label, expected):
    assert accept(text, label) == expected


@pytest.mark.parametrize("broken", ["timeout: 'open", "a: b: c", "args: [1, 2", "\tnonsense", "- ", '"', "x: {{"])
def test_a_broken_line_does_not_disturb_the_others(broken):
    text = in_template(f"{broken}\nretryStrategy:\n  ‸\n{broken}")
    assert labels(text)[0] == "limit"


def test_each_document_has_its_own_kind():
    text = "kind: ConfigMap\ndata:\n  workflowDefaults: |\n    spec:\n      ‸\n---\nkind: CronWorkflow\nspec:\n  "
    assert "templateDefaults" in labels(text)
    assert labels(text.replace("‸", "") + "‸")[0] == "schedules"
    assert labels("kind: Deployment\nspec:\n  ‸") == []


# Values


@pytest.mark.parametrize("argo", RELEASES)
@pytest.mark.parametrize("field", ["limit", "retryPolicy", "backoff.duration", "backoff.factor", "backoff.maxDuration"])
def test_every_offered_value_of_a_strategy_works(argo, field):
    key = field.rpartition(".")[2]
    for value in CHOICES[f"{'Backoff' if '.' in field else 'RetryStrategy'}.{key}"]:
        strategy = {"limit": 1, "backoff": {"duration": "1s"}}
        (strategy["backoff"] if "." in field else strategy)[key] = yaml.safe_load(value)
        result = runs.run(runs.manifest(runs.pod(retryStrategy=strategy)), [1], argo=argo)
        assert result.nodes[1].attempt.decision.action in ("retry", "stop"), value


DAG = """\
spec:
  entrypoint: <entrypoint>
  templates:
  - name: main
    dag:
      tasks:
      - {name: scan, template: work, withItems: [1]}
      - name: last
        template: work
        dependencies: [<dependencies>]
        depends: scan.Failed || <depends>
        arguments:
          parameters:
          - {name: size}
          - name: <argument>
  - name: work
    inputs: {parameters: [{name: size}, {name: mode}]}
"""


def test_names_come_from_the_manifest():
    def at(place):
        return labels(DAG.replace(f"<{place}>", "‸"))

    assert at("entrypoint") == ["main", "work"]
    assert at("dependencies") == ["scan"]
    assert {"scan.Succeeded", "scan.AnySucceeded"} <= set(at("depends"))
    assert at("argument") == ["mode"]


def test_a_formula_is_offered_only_where_it_would_work():
    patch = "podSpecPatch: |\n  containers:\n  - resources: {limits: {memory: ‸}}"
    assert labels(in_template(f"retryStrategy: {{}}\n{patch}"), kind="snippet")
    assert labels(in_template(patch), kind="snippet") == []
    assert labels("retryStrategy: {}\ncontainer:\n  resources:\n    limits:\n      memory: ‸", kind="snippet") == []


# Tags and expressions

INPUT = "inputs: {parameters: [{name: my-size}]}\n"


@pytest.mark.parametrize(
    ("text", "label", "expected"),
    [
        ('timeout: "{{in‸"', "inputs.parameters.my-size", 'timeout: "{{inputs.parameters.my-size}}‸"'),
        ('timeout: "{{inputs.p‸x}}s"', "inputs.parameters.my-size", 'timeout: "{{inputs.parameters.my-size‸}}s"'),
        ("timeout: {{in‸", "inputs.parameters.my-size", 'timeout: "{{inputs.parameters.my-size}}"‸'),
        ('timeout: "{{=1 + as‸"', "asInt", 'timeout: "{{=1 + asInt(‸)}}"'),
        ('timeout: "{{=f(‸)}}"', "inputs.parameters.my-size", "timeout: \"{{=f(inputs.parameters['my-size']‸)}}\""),
        ("timeout: '{{=‸}}'", "inputs.parameters.my-size", "timeout: '{{=inputs.parameters[''my-size'']‸}}'"),
        ("timeout: '{{=sprig.tr‸(1)}}'", "sprig.trim", "timeout: '{{=sprig.trim‸(1)}}'"),
        (
            "retryStrategy:\n  expression: lastRetry.exitCode == '‸",
            "137",
            "retryStrategy:\n  expression: lastRetry.exitCode == '137'‸",
        ),
        (
            "retryStrategy:\n  expression: >\n    true &&\n    re‸",
            "retries",
            "retryStrategy:\n  expression: >\n    true &&\n    retries‸",
        ),
        ("retryStrategy:\n  expression:\n    re‸", "retries", "retryStrategy:\n  expression:\n    retries‸"),
    ],
)
def test_accepting_in_code_adds_what_is_missing(text, label, expected):
    assert accept(INPUT + text, label) == INPUT + expected


@pytest.mark.parametrize("argo", RELEASES)
def test_every_offered_function_exists_in_the_release(argo):
    names = labels("expression: ‸", argo, "function")[:-1] + labels("expression: sprig.‸", argo, "function")
    errors = {name: playground.evaluate(f"{name}()", argo=argo).error or "" for name in names}
    assert len(names) > 250
    assert [name for name, error in errors.items() if "unknown name" in error or "cannot call nil" in error] == []
    assert "unknown name" in playground.evaluate("nonsense()", argo=argo).error
    assert ("sprig.sha512sum" in names) == (argo != "3.5")
    assert set(vocabulary.COMMON_FUNCTIONS) <= set(names)


@pytest.mark.parametrize("argo", RELEASES)
@pytest.mark.parametrize(("label", "pods"), [("After exit code 137", 2), ("Unless exit code 1", 3)])
def test_the_offered_conditions_do_what_they_say(argo, label, pods):
    text = accept(in_template("retryStrategy:\n  limit: 5\n  expression: ‸"), label, argo).replace("‸", "")
    assert sum(bool(node.pod) for node in runs.run(text, ["oom", 2, 1], argo=argo).nodes) == pods


@pytest.mark.parametrize(
    "text",
    [
        "retryStrategy:\n  # ‸",
        "retryStrategy:\n  limit: 2 # {{‸",
        "script:\n  source: |\n    li‸",
        "expression: retries == 'la‸",
        "container:\n  image: two wo‸",
        "timeout: '{{retries}} ‸'",
    ],
)
def test_prose_gets_no_suggestions(text):
    assert labels(text) == []


@pytest.mark.parametrize(
    ("text", "opens"),
    [
        ("li‸", True),
        ("retryPolicy: ‸", True),
        ("expression: '{{‸", True),
        ("‸", False),
        ("limit: 3‸", False),
        ("retryPolicy: Always‸", False),
    ],
)
def test_the_list_opens_unasked_only_where_enter_is_not_next(text, opens):
    assert bool(labels(f"retryStrategy:\n  {text}", explicit=False)) == opens


def test_a_text_past_the_limit_gets_nothing():
    assert completion("#" * MAX_CHARACTERS + "\n‸").suggestions == []


def test_no_damaged_text_raises():
    chance = random.Random(16)
    manifests = [example.scenario.manifest for example in lessons.lessons()]
    for _ in range(1500):
        text = chance.choice(manifests)
        for _ in range(3):
            at = chance.randrange(len(text))
            text = (
                text[:at]
                + chance.choice([*"{}[]:,'\"#-|\n \0", "{{", "{{=", "\n---\n"])
                + text[at + chance.randrange(9) :]
            )
        at = min(at + chance.randrange(4), len(text))
        found = complete(text[:at], text[at:], Scenario(""))
        assert text[:at].endswith(found.replaced_before + found.typed)
        assert text[at:].startswith(found.replaced_after)
        if shown := hover(text, at, Scenario("")):
            assert shown.start <= at < shown.end


# Writing a condition with no syntax typed


def test_a_retry_expression_is_built_from_variable_operator_and_value():
    text = in_template("retryStrategy:\n  limit: 1\n  expression: ‸")
    for label in ("lastRetry.message", " ", "contains", "OOMKilled", " ", "||", "lastRetry.exitCode", " ", "in", "143"):
        text = text.replace("‸", " ‸") if label == " " else accept(text, label)
    assert "expression: lastRetry.message contains 'OOMKilled' || lastRetry.exitCode in ['143'‸]\n" in text


def test_what_the_cluster_broke_is_offered_as_a_whole_expression():
    text = accept(in_template("retryStrategy:\n  limit: 1\n  expression: ‸"), "What the cluster broke").replace("‸", "")
    assert [runs.run(text, [kind]).phase for kind in ("preempted", 1)] == ["Succeeded", "Failed"]


def test_an_empty_when_is_offered_the_phases_of_earlier_steps():
    text = "templates:\n- name: main\n  steps:\n  - - {name: a, template: job}\n  - - name: b\n      when: ‸"
    assert labels(text) == ["a succeeded", "a failed"]
    assert accept(text, "a failed").endswith('when: "{{steps.a.status}} == Failed"‸')
