"""What `check` says of the small files in `manifests/`, and of runs that stop early."""

import shutil
from pathlib import Path

import pytest

from tests.cli.check.samples import BAD_BACKOFF, READS_ITSELF, SOUND, caller, library
from tests.helpers.runs import manifest, pod, steps

MANIFESTS = Path(__file__).with_name("manifests")

# The exit status, the statuses of the files, and the codes of their problems and of what was not checked
EXPECTED = {
    "broken-expression-in-template-25.yaml": (1, "failed", "expression-broken"),
    "configmap-elsewhere.yaml": (0, "passed", ""),
    "hang.yaml": (1, "failed", "never-ends"),
    "kustomize-patch.yaml": (0, "", ""),
    "library-in-same-folder": (0, "passed passed", ""),
    "library-inputs.yaml": (0, "passed", ""),
    "library-main.yaml": (0, "passed", ""),
    "library-volume.yaml": (0, "passed", ""),
    "memory-falls-in-template-20.yaml": (1, "failed", "memory-falls"),
    "missing-library.yaml": (0, "incomplete", "missing-library missing-library"),
    "no-limit-expression-false.yaml": (0, "passed", ""),
    "null-unknown-field.yaml": (0, "passed", ""),
    "other-project-called-workflow.yaml": (0, "passed", ""),
    "parallelism-in-fragment.yaml": (0, "passed", ""),
    "past-our-limit.yaml": (1, "incomplete", "search-stopped"),
    "refused.scenario.yaml": (1, "failed", "invalid-spec"),
    "removed-field.yaml": (1, "failed", "not-in-this-release not-in-this-release"),
    "required-parameter.yaml": (1, "failed", "strategy-broken"),
    "running-run.yaml": (0, "passed", ""),
    "second-workflow.yaml": (1, "failed", "strategy-broken"),
    "sensor": (1, "failed", "strategy-broken"),
    "template-generatename.yaml": (0, "passed", ""),
    "unrendered-helm.yaml": (2, "unreadable", "unreadable"),
    "wide-fanout.yaml": (1, "failed", "max-duration-cuts-retries"),
    "zero-width-space.yaml": (1, "failed", "value-misread"),
}


@pytest.mark.parametrize("path", sorted(MANIFESTS.iterdir()), ids=lambda path: path.name)
def test_verdict(check, path):
    (shutil.copytree if path.is_dir() else shutil.copy)(path, path.name)
    report = check(path.name)
    codes = [*report.codes(), *report.codes("notChecked")]
    assert (report.status, " ".join(report.statuses.values()), " ".join(codes)) == EXPECTED[path.name]


@pytest.mark.parametrize("output_format", ["text", "json", "github", "sarif"])
def test_every_format_names_what_was_left_out(command, write, output_format):
    write("repo/wf.yaml", caller("elsewhere"))
    for name in ("unrendered-helm.yaml", "kustomize-patch.yaml"):
        shutil.copy(MANIFESTS / name, "repo")
    done = command("check", "repo", "--format", output_format)
    assert done.exit_code == 0
    assert "✔" not in done.stdout
    for words in ("incomplete", "missing-library", "`elsewhere`", "unrendered-helm.yaml", "kustomize-patch.yaml"):
        assert words in done.stdout


def test_a_missing_library_fails_only_on_request(check, write):
    write("wf.yaml", caller("elsewhere"))
    assert check("wf.yaml", "--fail-on", "note").status == 1


def test_the_caller_of_a_library_that_argo_refuses_is_not_passed(check, write):
    write("lib.yaml", library(steps([{"name": "a", "template": "absent"}], name="work")))
    write("wf.yaml", caller())
    report = check(".")
    assert (report.statuses, report.codes()) == ({"lib.yaml": "failed", "wf.yaml": "incomplete"}, ["invalid-spec"])


def test_ignoring_a_refusal_does_not_pass_what_it_hides(check, write):
    write("wf.yaml", manifest(steps([{"name": "a", "template": "absent"}])))
    report = check("wf.yaml", "--ignore", "invalid-spec")
    assert (report.status, report.statuses) == (0, {"wf.yaml": "incomplete"})


def test_a_deadline_is_not_blamed_for_the_assumed_duration(check, write):
    write("wf.yaml", manifest(pod(activeDeadlineSeconds=5)))
    assert check("wf.yaml").statuses == {"wf.yaml": "passed"}


def test_the_steps_after_an_approval_are_checked(check, write):
    answer = {"name": "answer", "valueFrom": {"supplied": {}}}
    approve = {"name": "approve", "suspend": {}, "outputs": {"parameters": [answer]}}
    after = {"name": "after", "when": "{{steps.ask.outputs.parameters.answer}} == YES"}
    write("wf.yaml", manifest(steps([{"name": "ask", "template": "approve"}], [after]), approve, pod(retryStrategy={})))
    report = check("wf.yaml")
    assert (report.codes(), report.codes("notChecked")) == (["no-limit"], [])
    assert "`YES` stands in" in report.messages("notes")


def test_a_strategy_that_is_switched_off_is_still_read(check, write):
    write("wf.yaml", manifest(steps(["a"], retryStrategy={**BAD_BACKOFF, "expression": "false"}), pod()))
    assert check("wf.yaml").codes() == ["strategy-broken"]


def test_a_hang_on_the_assumed_release_names_those_that_run(check, write):
    write("own.yaml", READS_ITSELF)
    assert "4.1, which was assumed: it runs on 3.5 and 3.6." in check(".").messages()
    chosen = check(".", "--argo", "4.1")
    assert (chosen.codes(), "assumed" in chosen.messages()) == (["never-ends"], False)


@pytest.mark.parametrize("field", ['retryStrategy: {limit: "${TRIES:=3}"}', "parallelism: $WIDTH"])
def test_a_variable_that_a_deployment_replaces_leaves_a_file_incomplete(check, write, field):
    write("own.yaml", READS_ITSELF.replace("{name: say, cont", f"{{name: say, {field}, cont"))
    report = check(".")
    assert (report.status, report.statuses) == (0, {"own.yaml": "incomplete"})
    assert check("own.yaml").status == 2


def test_a_task_that_waits_for_a_person_is_no_hang_beside_a_lock(check, write):
    gate = {"name": "main", "dag": {"tasks": [{"name": "approve", "template": "gate"}]}}
    text = manifest(gate, {"name": "gate", "suspend": {}}, synchronization={"mutexes": [{"name": "deploy"}]})
    write("a.yaml", text)
    assert check(".").statuses == {"a.yaml": "passed"}


@pytest.mark.parametrize(
    ("when", "status"),
    [
        ("{{workflow.status}} != Succeeded", "passed"),
        ("{{=jsonpath(workflow.parameters.reply, '$.items[0].state') == 'ok'}}", "passed"),
        ("'{{=sprig.splitList('/', workflow.parameters.ref)[2]}}' != ''", "incomplete"),
    ],
)
def test_what_a_caller_supplies_never_fails_a_library(check, write, when, status):
    text = manifest(steps([{"name": "tell", "when": when}]), pod()).replace("Workflow", "WorkflowTemplate")
    write("a.yaml", text)
    report = check(".")
    assert (report.status, report.statuses) == (0, {"a.yaml": status})


@pytest.mark.parametrize(
    ("setting", "status", "listed_in"),
    [("parallelism: '10'", "passed", "notes"), ("resourceRateLimit: 'limit: 5'", "incomplete", "notChecked")],
)
def test_a_setting_that_only_holds_back_the_start_leaves_nothing_unchecked(check, write, setting, status, listed_in):
    write(
        "controller.yaml", f"kind: ConfigMap\nmetadata: {{name: workflow-controller-configmap}}\ndata: {{{setting}}}\n"
    )
    write("wf.yaml", SOUND)
    report = check(".")
    assert (report.statuses["wf.yaml"], report.codes(listed_in).count("not-simulated")) == (status, 1)
