"""The failure builder, through the store."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from playground.analysis import failure_rules, outcome_choices
from playground.model.scenario import FailureRule, Outcome, Scenario

pytestmark = pytest.mark.usefixtures("no_trials")

FINISHED = Path(__file__).parents[1] / "conformance" / "finished"
OOM, EXIT = Outcome.of("oom"), Outcome.of("exit")
PIPELINE = """\
kind: Workflow
metadata: {name: pipeline}
spec:
  entrypoint: main
  templates:
  - name: main
    steps:
    - [{name: list, template: list}]
    - [{name: approve, template: wait}]
    - [{name: scan, template: scan, withParam: "{{steps.list.outputs.result}}"}]
  - name: list
    script: {image: python, command: [python], source: ""}
  - name: wait
    suspend: {}
  - name: scan
    retryStrategy: {limit: 3}
    container: {image: scanner, command: [scan], resources: {limits: {memory: 1Gi}}}
"""
ANSWERS = (FailureRule("list", then=replace(Outcome.of("success"), result="[1,2,3]")), FailureRule("wait", resume=60))


def pick(visitor, **selectors):
    visitor.do("failures", "target", value=json.dumps(failure_rules.PodSelector(**selectors)))


def test_an_edit_leaves_alone_what_the_builder_does_not_show(new_visitor, example):
    rule = FailureRule(
        "build-index",
        sequence=(replace(OOM, message="m", parameters={"p": "1"}), EXIT),
        needs={"ephemeral-storage": "1Gi"},
        shared=True,
        resume=5,
    )
    visitor = new_visitor(replace(example, failures=(rule,))).start()
    visitor.do("failures", "duration", position=0, value="1m30s")
    visitor.do("failures", "move", position=0, to=1)
    visitor.do("failures", "needs", value=" 3Gi")
    assert visitor.store.scenario.failures == (
        replace(rule, sequence=(EXIT, replace(rule.sequence[0], duration=90)), needs={**rule.needs, "memory": "3Gi"}),
    )


@pytest.mark.parametrize(
    ("action", "args", "hint"),
    [
        ("needs", {"value": "3 gigs"}, "Give a size such as"),
        ("needs", {"value": "1e999999"}, "Give a size such as"),
        ("duration", {"position": 1, "value": "soon"}, "Give a time such as"),
        ("duration", {"position": 1, "value": "1.5s"}, "Give whole seconds"),
        ("failing_exit_code", {"position": 1, "value": "0"}, "from 1 to 255"),
        ("failing_exit_code", {"position": 1, "value": "300"}, "from 1 to 255"),
    ],
)
def test_a_bad_value_stays_in_its_field_with_a_hint(indexer, example, action, args, hint):
    indexer.do("failures", "edit", position=1)
    indexer.do("failures", action, **args)
    assert hint in indexer.text("failures")
    assert f'value="{args["value"]}"' in indexer.html["failures"]
    assert replace(indexer.store.scenario, typed={}) == example


def test_every_ending_of_every_cause_keeps_the_outputs_and_is_shown_as_picked():
    for key, cause in outcome_choices.CHOICES.items():
        for ending in cause.endings:
            outcome = outcome_choices.with_ending(replace(OOM, result="42", message="why"), ending)
            assert outcome.result == "42"
            assert outcome_choices.ending_of(outcome, outcome_choices.cause_of(outcome, key)) is ending


def test_a_cause_says_which_of_its_endings_are_retried(new_visitor):
    visitor = new_visitor(Scenario(PIPELINE, failures=ANSWERS)).start()
    pick(visitor, template="scan")
    visitor.do("failures", "list_causes")
    assert "node drained Only 2 of 5 endings" in visitor.text("failures")

    visitor.do("failures", "add_cause", key="node-drained")
    assert "the strategy covers only some of these" in visitor.text("failures")
    assert visitor.store.run.result.phase != "Succeeded"
    visitor.do("failures", "ending", position=0, cause="node-drained", value="plain exit 143")
    assert visitor.store.run.result.phase == "Succeeded"


def test_the_rarer_fields_of_an_outcome_are_set_and_named_on_its_chip(indexer):
    indexer.do("failures", "edit", position=1)
    indexer.do("failures", "pending", position=1, value="2 min")
    indexer.do("failures", "container", position=1, value="wait")
    indexer.do("failures", "reason", position=1, value="Unknown")
    outcome = indexer.store.scenario.failures[0].sequence[1]
    assert (outcome.pending, outcome.container, outcome.reason) == (120, "wait", "Unknown")
    assert "pending 2 min, exit 1 in wait (Unknown)" in indexer.text("failures")


def test_a_chosen_shard_aims_the_builder_and_keeps_its_templates_need(new_visitor):
    needy = FailureRule("scan", needs={"memory": "2Gi"})
    visitor = new_visitor(Scenario(PIPELINE, failures=(*ANSWERS, needy))).start()
    pick(visitor, template="scan")
    visitor.do("results", "tab", name="timeline")
    visitor.do("timeline", "choose", name="pipeline[2].scan(1:2)")
    visitor.do("failures", "add", kind="success")
    assert [(rule.template, rule.item) for rule in visitor.store.scenario.failures if rule.sequence] == [("scan", 1)]
    assert "As stated for scan" in visitor.text("failures")
    assert visitor.plotted == [(1024, "OOM")] * 4


def test_a_missing_output_is_asked_for_and_a_suspend_is_resumed(new_visitor):
    visitor = new_visitor(Scenario(PIPELINE)).start()
    pick(visitor, template="wait")
    visitor.do("failures", "resume", value="5m")
    assert "What does list print as its result?" in visitor.text("failures")
    assert visitor.store.run.verdict.tone == "good"

    visitor.do("failures", "answer", question=list(visitor.store.run.result.questions[0][:3]), value='["a", "b"]')
    assert visitor.text("verdict").startswith("Succeeded after 5 min 20 s")
    assert visitor.store.run.questions == []


def test_answering_for_a_suspend_keeps_its_resume(new_visitor):
    supplied = "suspend: {}\n    outputs: {parameters: [{name: who, valueFrom: {supplied: {}}}]}"
    visitor = new_visitor(Scenario(PIPELINE.replace("suspend: {}", supplied), failures=ANSWERS)).start()
    visitor.do("failures", "answer", question=list(visitor.store.run.questions[0][:3]), value="me")
    assert visitor.store.run.result.phase == "Succeeded"


def test_one_item_of_a_loop_goes_ahead_of_its_templates_rule(new_visitor):
    visitor = new_visitor(Scenario(PIPELINE, failures=(*ANSWERS, FailureRule("scan", sequence=(EXIT,))))).start()
    pick(visitor, template="scan")
    visitor.do("failures", "item", value="1")
    assert "These pods now follow the failures of scan" in visitor.text("failures")
    visitor.do("failures", "add", kind="oom")
    visitor.do("failures", "add", kind="oom")
    assert visitor.plotted == [(1024, "OOM"), (1024, "OOM"), (1024, "success")]

    others = next(series for series in visitor.store.run.series if series.count == 2)
    visitor.do("legend", "series", value=others.key)
    assert visitor.plotted == [(1024, "exit 1"), (1024, "success")]


def test_failures_that_lose_their_template_say_so_and_can_follow_it(indexer):
    indexer.edit("build-index\n", "rebuild\n")
    assert "The manifest has no pod template build-index" in indexer.text("failures")
    indexer.do("failures", "retarget", index=0)
    assert [label for _, label in indexer.plotted] == ["OOM", "exit 1", "OOM", "exit 1", "success"]
    assert indexer.store.run.unmatched_rules == {}


def test_a_kept_version_does_not_hide_that_a_template_was_renamed(indexer):
    indexer.do("compare", "keep")
    indexer.edit("build-index\n", "rebuild\n")
    assert "The manifest has no pod template build-index" in indexer.text("failures")


def test_clearing_can_be_undone(indexer, example):
    indexer.do("failures", "clear")
    assert indexer.store.scenario.failures == ()
    indexer.undo()
    assert indexer.store.scenario == example


def test_a_need_that_is_typed_and_cleared_leaves_the_replay_as_it_was(indexer):
    indexer.paste((FINISHED / "pipeline-video-renditions.yaml").read_text(encoding="utf-8"))
    pasted = indexer.store.scenario
    assert "In the real run, more than 2Gi. Try 3Gi" in indexer.text("failures")
    for target in (FailureRule("encode", site="video.encode(2:2160)"), FailureRule("encode")):
        pick(indexer, template=target.template, site=target.site)
        indexer.do("failures", "needs", value="100Mi")
        assert indexer.store.run.result.phase == "Succeeded"
        assert "This run uses the 100Mi that you state instead" in indexer.text("verdict")
        indexer.do("failures", "needs", value="")
        assert indexer.store.scenario == pasted
        assert "This replay matches the real run" in indexer.text("verdict")


def test_a_failed_replay_offers_argo_retry(indexer):
    indexer.paste((FINISHED / "pipeline-platform-defaults.yaml").read_text(encoding="utf-8"))
    assert "It runs index again, starting at 256Mi" in indexer.text("verdict")
    indexer.do("verdict", "retry")
    assert [applied.action.do for applied in indexer.store.run.result.actions] == ["retry"]
    assert "matches the real run" not in indexer.text("verdict")


def test_the_list_of_a_thousand_site_rules_is_short_and_starts_with_those_that_failed(new_visitor, example):
    sites = (*(FailureRule(site=f"site-{number}") for number in range(1000)), FailureRule(site="failed", then=OOM))
    visitor = new_visitor(replace(example, failures=sites)).start()
    assert visitor.html["failures"].count("<option") < 200
    assert visitor.text("failures").startswith("Failures of failed site-0")


def test_the_outcomes_of_pods_that_were_made_again_count_as_reached(visitor):
    visitor.do("header", "lesson", name="node-dies")
    assert "lost" in visitor.text("failures")
    assert "unreached" not in visitor.html["failures"]
