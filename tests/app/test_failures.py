"""The failure builder, through the store."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from playground.analysis import failure_rules
from playground.model.scenario import FailureRule, Outcome, Scenario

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
    visitor.do("failures", "target", value=json.dumps(failure_rules.Target(**selectors)))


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
    assert "our model of a full node" in visitor.text("failures")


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


@pytest.mark.parametrize("kind", ["success", "exit", "evicted", "preempted", "deleted", "init-error", "wait-error"])
def test_every_kind_can_be_chosen_for_an_outcome_that_has_details(indexer, kind):
    indexer.do("failures", "edit", position=0)
    indexer.do("failures", "message", position=0, value="why")
    indexer.do("failures", "result", position=0, value="42")
    indexer.do("failures", "kind", position=0, value=kind)
    assert indexer.store.series.rows[0].mark == kind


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


def test_clearing_can_be_undone(indexer, example):
    indexer.do("failures", "clear")
    assert indexer.store.scenario.failures == ()
    indexer.undo()
    assert indexer.store.scenario == example


def test_a_replay_says_when_it_departs_and_offers_to_explain_its_ooms(indexer):
    indexer.paste((FINISHED / "memory-on-oom-message-not-code.yaml").read_text(encoding="utf-8"))
    assert "This replay matches the real run" in indexer.text("verdict")
    assert "assumed" in indexer.text("failures")
    assert "Say what the job needs" in indexer.text("failures")

    indexer.do("failures", "assume_need", size="1Mi")
    assert "OOM" not in [label for _, label in indexer.plotted]
    assert "This is an edited replay" in indexer.text("verdict")


def test_the_list_of_a_thousand_site_rules_is_short_and_starts_with_those_that_failed(new_visitor, example):
    sites = (*(FailureRule(site=f"site-{number}") for number in range(1000)), FailureRule(site="failed", then=OOM))
    visitor = new_visitor(replace(example, failures=sites)).start()
    assert visitor.html["failures"].count("<option") < 200
    assert visitor.text("failures").startswith("Failures of failed site-0")
