"""The timeline, findings, what-if, compare and console tabs."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from playground.app.lessons import lesson
from playground.model.scenario import Alternative, Scenario
from playground.scenario.file.format import dump
from playground.scenario.reader import read
from playground.support import diff
from tests.helpers.runs import manifest, pod, steps

INDEX = (Path(__file__).parent / "index.yaml").read_text()
FLOW = Path(__file__).parents[1] / "conformance" / "flow"
GROWING = """\
scenario: 1
manifest: |
  retryStrategy: {limit: 3, expression: "lastRetry.message startsWith 'OOMKilled'"}
  podSpecPatch: '{"containers":[{"name":"main","resources":{"limits":{"memory":"{{=1 + asInt(retries)}}Gi"}}}]}'
failures: [{sequence: [oom]}]
"""
SHARDS = """\
scenario: 1
manifest: |
  kind: Workflow
  metadata: {name: scan}
  spec:
    entrypoint: main
    templates:
    - name: main
      steps: [[{name: shard, template: scan, withSequence: {count: "100"}}]]
    - name: scan
      retryStrategy: {limit: 1, retryPolicy: Always, backoff: {duration: 20s}}
      container: {image: a, command: [a]}
failures:
- {template: scan, item: 77, sequence: [oom]}
"""


@pytest.fixture
def show(new_visitor):
    """Opens a scenario on one tab."""
    visitor = new_visitor(Scenario(manifest="")).start()

    def show(tab, text=INDEX):
        visitor.open(text)
        visitor.do("results", "tab", name=tab)
        return visitor

    return show


def codes(visitor):
    return [finding.code for finding in visitor.store.findings.value]


def titles(visitor):
    return [alternative.title for alternative in visitor.store.scenario.compare]


def curves(visitor):
    return {
        curve.title: [point.request and point.request // 2**30 for point in curve.points]
        for curve in visitor.renderer.plot_data.curves
    }


def test_the_timeline_groups_shards_and_draws_a_backoff_where_it_is_waited(show):
    visitor = show("timeline", SHARDS)
    assert "× 99" in visitor.text("results")
    assert "shard(77:77)(0) OOM backoff 10 s" in visitor.text("results")
    assert 'class="wait backoff" style="left:25.00%;width:50.00%"' in visitor.html["results"]


def test_a_long_timeline_shows_a_part_and_finds_the_rest(show):
    visitor = show("timeline", SHARDS)
    visitor.do("timeline", "search", value="shard(98")
    assert "shard(98:98)(0) success" in visitor.text("results")
    assert "shard(0:0)" not in visitor.text("results")

    visitor.do("timeline", "search", value="")
    visitor.do("timeline", "group", value=False)
    assert "Rows 1–60 of 103" in visitor.text("results")
    visitor.do("timeline", "step", place=60)
    visitor.do("timeline", "turn", by=1)
    assert "Rows 61–103 of 103" in visitor.text("results")
    assert visitor.store.node.display_name == "shard(59:59)(0)"
    visitor.do("timeline", "step", place=102)
    assert visitor.text("results").endswith("Pod node, Succeeded, from 0 s. Show attempts")


def test_choosing_a_parent_shows_its_attempts_and_where_its_exit_code_came_from(show):
    visitor = show("timeline", (FLOW / "outer-retry-as-reported.yaml").read_text())
    visitor.do("timeline", "step", place=1)
    assert [label for _, label in visitor.plotted] == ["failed", "failed"]
    assert "a steps template has no exit code" in visitor.text("results")
    first = visitor.last_command("reveal")["first"]
    assert visitor.store.scenario.manifest.splitlines()[first - 1].strip() == "- name: flow"


def test_the_timeline_of_a_run_that_hangs_says_what_it_waits_for(show):
    visitor = show("timeline", dump(replace(lesson("exit-code-that-is-not-there"), argo="4.1")))
    assert "tasks.sync.exitCode" in visitor.text("results").partition("Still waiting")[2]


def test_a_fix_is_previewed_applied_and_undone(show):
    visitor = show("findings")
    before = visitor.store.scenario
    finding = {"place": codes(visitor).index("memory-falls"), "code": "memory-falls"}
    visitor.do("findings", "preview", **finding)
    assert "18 − memory:" in visitor.text("results")
    assert "Now 2Gi 4Gi 2Gi" in visitor.text("results") and "Fixed 2Gi 4Gi 4Gi" in visitor.text("results")
    assert visitor.store.scenario == before

    visitor.do("findings", "fix", **finding)
    assert "memory-falls" not in codes(visitor)
    assert visitor.last_command("reveal")["last"] == 18
    visitor.undo()
    assert visitor.store.scenario == before


@pytest.mark.parametrize(("above", "is_named"), [("podSpecPatch:", True), ("retryStrategy:", False)])
def test_the_preview_of_a_fix_names_the_comment_on_the_field_that_it_changes(show, above, is_named):
    text = re.sub(r" *#.*\n", "", lesson("memory-that-forgets").manifest)
    visitor = show("findings", text.replace(above, f"# Twice after an OOM\n    {above}"))
    visitor.do("findings", "preview", place=codes(visitor).index("memory-falls"), code="memory-falls")
    assert ("may no longer be true: # Twice after an OOM" in visitor.text("results")) == is_named


@pytest.mark.parametrize("tab", ["attempts", "timeline"])
def test_a_pod_that_a_quota_refused_is_told_even_if_no_wait_followed(show, tab):
    visitor = show(tab, dump(replace(lesson("quota-forgets-the-oom"), lesson=None)))
    assert visitor.text("results").count("refused a pod of 8Gi, and Argo tried again at once.") == 2
    assert "forgot the OOM before" in visitor.text("results")


def test_a_fix_is_applied_only_from_its_preview_and_only_once(show):
    main = "name: main\nsteps: [[{name: a, template: a}, {name: b, template: b}]]"
    work = "name: {}\nretryStrategy:\n  limit: 1\ncontainer: {{image: a, command: [a]}}"
    visitor = show("findings", manifest(main, work.format("a"), work.format("b")))
    before, first = visitor.store.scenario, {"place": 0, "code": "policy-skips-failure"}
    visitor.do("findings", "fix", **first)
    assert visitor.store.scenario == before

    visitor.do("findings", "preview", **first)
    visitor.do("findings", "fix", **first)
    assert codes(visitor) == ["policy-skips-failure"]  # that of the other template, now in the same place
    visitor.do("findings", "fix", **first)
    assert visitor.store.scenario.manifest.count("Always") == 1


def test_a_fix_for_an_older_text_is_refused(show):
    visitor = show("findings")
    edited = visitor.store.scenario.manifest.replace("limit: 5", "limit: 6")
    finding = {"place": codes(visitor).index("memory-falls"), "code": "memory-falls"}
    visitor.do("findings", "preview", **finding)
    visitor.together(
        ("session", "edit", {"text": edited, "revision": visitor.store.editor.revision}), ("findings", "fix", finding)
    )
    assert visitor.store.scenario.manifest == edited
    assert visitor.last_command("toast")["error"]


def test_a_finding_loads_the_failures_that_show_it(show):
    visitor = show("findings", INDEX.partition("failures:")[0])
    visitor.do("findings", "prove", place=codes(visitor).index("memory-falls"), code="memory-falls")
    assert [size for size, _ in visitor.plotted] == [2048, 4096, 2048]


def test_a_stop_does_not_hide_what_a_load_is_to_show(show):
    visitor = show("findings", INDEX.partition("failures:")[0] + "actions: [{do: stop, at: 5s}]")
    visitor.do("findings", "prove", place=codes(visitor).index("memory-falls"), code="memory-falls")
    assert [size for size, _ in visitor.plotted] == [2048, 4096, 2048]
    assert "taken off the timeline" in visitor.last_command("toast")["text"]


def test_a_sound_manifest_has_no_badge_until_an_expectation_fails(show):
    visitor = show("findings", SHARDS.replace('"100"', '"2"'))
    assert "Findings What if" in visitor.text("results")
    assert "No mistakes found" in visitor.text("results")

    visitor.open(SHARDS.replace('"100"', '"2"') + "expect: {phase: Succeeded, pods: 3, findings: []}")
    assert "Findings 1 What if" in visitor.text("results")
    assert "meets 2 of 3 goals" in visitor.text("results")
    assert "Not met: Pods: 3 (now 2)" in visitor.text("results")


def test_what_if_tells_of_each_failure_and_loads_one(show):
    visitor = show("what-if")
    assert "out of memory Retried none ↑ 4Gi" in visitor.text("results")
    assert "node drained Only 2 of 5 endings" in visitor.text("results")
    visitor.do("what-if", "once", cause="node-pressure")
    assert visitor.plotted == [(2048, "evicted"), (4096, "success")]


def test_a_cause_opens_to_its_endings(show):
    visitor = show("what-if")
    visitor.do("what-if", "toggle", cause="node-drained")
    assert re.search("pod deleted Not retried .* covers only Failed.* line 11 Argo sees Error", visitor.text("results"))


def test_loading_other_failures_keeps_the_stated_need(show):
    visitor = show("findings", INDEX.partition("failures:")[0] + "failures: [{needs: {memory: 3Gi}}]")
    visitor.do("findings", "prove", place=codes(visitor).index("memory-falls"), code="memory-falls")
    visitor.do("results", "tab", name="what-if")
    for action, args in ("once", {"cause": "code-fails"}), ("worst", {"which": "pods"}):
        visitor.do("what-if", action, **args)
        assert visitor.store.scenario.failures[0].needs == {"memory": "3Gi"}
        assert visitor.plotted[0] == (2048, "OOM")


def test_the_worst_case_has_its_bounds_and_the_shortest_way_to_each_risk(show):
    visitor = show("what-if")
    visitor.do("what-if", "part", value="worst")
    assert "Most pods 6" in visitor.text("results")
    assert "Complete:" in visitor.text("results")
    visitor.do("what-if", "worst", which="memory-falls")
    assert visitor.plotted == [(2048, "OOM"), (4096, "exit 1"), (2048, "success")]

    visitor.edit("limit: 5", "# no limit")
    assert "Most pods No bound exit 1 every time Longest time Never ends" in visitor.text("results")


def test_a_kept_version_stays_as_it_was_and_can_be_swapped_back_in(show):
    visitor = show("compare")
    visitor.do("compare", "keep")
    visitor.do("compare", "rename", place=0, value="Doubling")
    visitor.edit("? 4", "? 6")
    assert curves(visitor) == {"Doubling": [2, 4, 2, 4, 2]}
    assert "gets 4Gi instead of 6Gi" in visitor.text("results")
    assert read(dump(visitor.store.scenario)) == visitor.store.scenario

    visitor.do("compare", "swap", place=0)
    assert "? 4" in visitor.editor_text
    assert curves(visitor) == {"Version 1": [2, 6, 2, 6, 2]}
    visitor.do("compare", "swap", place=0)
    assert titles(visitor) == ["Doubling"]

    visitor.do("compare", "remove", place=0, length=1)
    assert curves(visitor) == {}
    visitor.undo()
    assert titles(visitor) == ["Doubling"]


def test_a_link_opens_on_its_tab_and_part_with_the_name_of_its_version(show):
    visitor = show("compare", INDEX + "compare: [{title: Before, parameters: {}}]")
    visitor.do("compare", "swap", place=0)
    visitor.do("compare", "part", value="releases")
    visitor.do("session", "share_link", base="http://localhost/")
    link = visitor.last_command("share")["text"]
    show("attempts", GROWING).do("session", "open_link", link=link)
    assert "Release Outcome" in visitor.text("results")
    visitor.do("compare", "part", value="alternatives")
    assert 'value="Before"' in visitor.html["results"]


def test_a_release_is_added_once_and_a_failed_row_says_why(show):
    visitor = show("compare", GROWING + "argo: '3.6'")
    visitor.together(*[("compare", "add_release", {"name": "4.1"})] * 2)
    assert titles(visitor) == ["Argo 4.1"]
    assert "expression" in visitor.text("results").partition("Failed")[2]


def test_the_overview_opens_first_and_a_cell_loads_its_run(show):
    text = manifest(steps(["a"], [{"name": "b", "template": "other"}]), pod(retryStrategy={"limit": 1}), pod("other"))
    visitor = show("what-if", text)
    assert "other no strategy" in visitor.text("results")
    visitor.do("what-if", "cell", key="wf[1].b", cause="node-drained")
    assert (visitor.store.run.result.phase, visitor.plotted[0][1]) == ("Failed", "deleted")


def test_a_swap_leaves_other_manifests_on_their_release(show):
    visitor = show("compare", INDEX + "compare: [{argo: '3.6'}, {title: Other, manifest: 'a: ['}]")
    assert "Cannot be read" in visitor.text("results")
    visitor.do("compare", "swap", place=0)
    assert visitor.store.scenario.argo == "3.6"
    assert visitor.store.scenario.compare == (Alternative("Argo 4.1", "4.1"), Alternative("Other", "4.1", "a: ["))


def test_the_curves_follow_the_shard_in_the_plot(show):
    visitor = show("timeline", dump(lesson("sharded-scan")))
    assert curves(visitor)["By all exit codes (proposal)"] == [4, 8, 12, 12, 12]
    visitor.do("timeline", "step", place=1)
    assert curves(visitor)["By all exit codes (proposal)"] == [4, 4, 4]


def test_the_plot_takes_no_more_alternatives_than_it_has_colours(show):
    visitor = show("compare")
    visitor.together(*[("compare", "keep", {})] * 7)
    assert len(titles(visitor)) == 6
    assert visitor.last_command("toast")["error"]


def test_releases_are_compared_only_while_that_is_in_view(show):
    visitor = show("compare", GROWING)
    visitor.do("compare", "part", value="releases")
    assert "changes on an upgrade from 3.6 to 3.7 (Succeeded → Failed)" in visitor.text("results")
    assert curves(visitor) == {"Argo 3.5 and 3.6": [1, 2]}
    visitor.do("results", "tab", name="attempts")
    assert curves(visitor) == {}
    assert visitor.store.scenario.compare == ()


def test_the_console_answers_in_either_scope_and_for_each_attempt(show):
    visitor = show("console")
    visitor.do("console", "source", value="lastRetry.exitCode")
    assert '= "137" string 1 "137" 2 "1" 3 "137" 4 "1"' in visitor.text("results")
    visitor.do("console", "scope", value="tags")
    assert '= "0" string' in visitor.text("results")
    visitor.do("console", "attempt", value="nightly-index(2)")
    assert '= "1" string' in visitor.text("results")
    visitor.do("console", "source", value="retries > 1")
    assert "| retries > 1 | ........^" in visitor.text("results")


def test_the_consoles_scope_stays_as_chosen_whatever_the_attempt(show):
    visitor = show("console")
    visitor.do("console", "source", value="lastRetry.exitCode")
    visitor.do("console", "attempt", value="nightly-index(4)")
    assert "only after an attempt that has failed" in visitor.text("results")
    assert "Switch to “The template's tags”" in visitor.text("results")
    visitor.do("console", "attempt", value="nightly-index(0)")
    assert '= "137" string' in visitor.text("results")


def test_a_line_pasted_into_the_console_is_read_as_its_key_says(show):
    visitor = show("console")
    visitor.do("console", "source", value='when: "{{workflow.namespace}} == dev"')
    assert "= false bool" in visitor.text("results")
    visitor.do("console", "source", value="expression: retries < 2")
    assert "Make it a number with asInt" in visitor.text("results")


def test_the_console_says_why_it_has_no_answer_for_a_broken_manifest(show):
    visitor = show("console")
    visitor.do("console", "source", value="40 + 2")
    visitor.edit("spec:", "spec: [")
    visitor.do("console", "source", value="40 + 3")
    assert "once the manifest can be read" in visitor.text("results")
    assert "= 42" not in visitor.text("results")


def test_the_console_lays_out_a_condition(show):
    visitor = show("console")
    visitor.do("console", "source", value="lastRetry.exitCode == '1' && retries == '0'")
    expected = "lastRetry.exitCode == '1' decides false lastRetry.exitCode \"137\" retries == '0' not evaluated"
    assert expected in visitor.text("results")


def test_a_chosen_node_says_why_its_condition_is_false(show):
    work = pod(retryStrategy={"expression": "retries == '0' && lastRetry.exitCode == '9'"})
    text = manifest(steps([{"name": "a", "when": "1 > 0 && x == y"}, "b"]), work)
    visitor = show("timeline", json.dumps({"scenario": 1, "manifest": text, "failures": [{"sequence": [1]}]}))
    visitor.do("timeline", "choose", name="wf[0].a")
    assert re.search(r"Why when is false line \d+ .* x == y decides false", visitor.text("results"))
    visitor.do("attempts", "show", name="wf[0].b(0)")
    assert re.search("Why the retry expression is false .* == '9' decides false", visitor.text("results"))


@pytest.mark.parametrize("tab", ["timeline", "findings", "what-if", "compare", "console"])
def test_text_stays_text_and_a_run_with_no_nodes_is_drawn(show, tab):
    markup = "<img src=x>"
    text = INDEX.replace("kind: oom,", f"kind: oom, message: {markup},") + f"compare: [{{title: {markup}}}]"
    visitor = show(tab, text.replace("limit: 5", f"{markup}: 5"))
    visitor.do("timeline", "step", place=1)
    visitor.do("console", "source", value=f"'{markup}'")
    assert markup not in visitor.html["results"]

    visitor.edit("entrypoint: build-index", "entrypoint: missing")
    assert visitor.store.run.result.nodes == ()
    assert [job.error for job in visitor.store._derived_jobs if job.error] == []


@pytest.mark.parametrize(
    ("after", "shown", "span"),
    [
        ("a b X Y d e f", " b −c +X +Y  d", (3, 4)),
        ("a b d e f", " b −c  d", (3, 3)),
        ("X b c d e Y", "−a +X  b ⋯  e −f +Y", (1, 1)),
        ("a b c d e f", "", (1, 1)),
    ],
)
def test_changes_are_shown_with_their_neighbours(after, shown, span):
    lines = diff.between("\n".join("abcdef"), after.replace(" ", "\n"))
    assert " ".join(line.sign + line.text for line in lines) == shown
    assert diff.first_span(lines) == span
