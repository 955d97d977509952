"""A ladder, written into a manifest, gives each attempt its size on every release."""

from dataclasses import replace

import pytest

import playground
from playground.lint.edits import ladder
from playground.lint.edits.changes import FixProposal
from playground.lint.edits.editor import Editor
from playground.scenario.prepare import prepare
from playground.support.words import MI
from playground.support.work import run_to_end
from tests.lint import manifests as m
from tests.lint.helpers import STYLES, scenario

COMMENTED = m.workflow(
    m.pod("limit: 5  # spot nodes", resources="limits:\n  cpu: 2  # measured\n  memory: 1Gi  # a guess")
)
OTHER_PATCH = m.workflow(m.pod("limit: 5") + """\npodSpecPatch: '{"priorityClassName": "low"}'""")
NO_PATCH = m.workflow(m.pod("limit: 5"))


def written(case, sizes):
    submission = prepare(case, case.argo)
    template = playground.simulate(case).nodes[0].place
    changes = ladder.changes(template, ladder.size_text([size * MI for size in sizes]))
    return changes and run_to_end(Editor(submission).apply(FixProposal("Write it", changes))).scenario


def sizes_in(case):
    pods = [node.pod for node in playground.simulate(case).nodes if node.pod]
    assert all(pod.memory_request == pod.memory_limit for pod in pods)
    return [pod.memory_limit // MI for pod in pods]


@pytest.mark.parametrize("release", ["3.5", "3.6", "4.1"])
@pytest.mark.parametrize(
    ("sizes", "text"),
    [
        ([2048, 2048], "2Gi"),
        ([1536, 4096], "{{=asInt(retries) == 0 ? 1536 : 4096}}Mi"),
        ([1024, 2048, 8192], "{{=[1, 2, 8][min(asInt(retries), 2)]}}Gi"),
        ([100, 200, 300, 400, 500], "{{=min(100 + 100 * asInt(retries), 500)}}Mi"),
    ],
)
def test_each_attempt_gets_its_size_and_later_ones_the_last(release, sizes, text):
    case = written(scenario(NO_PATCH, "oom,oom,oom,oom,oom", argo=release), sizes)
    assert case.manifest.count(text) == 2
    assert sizes_in(case) == sizes + sizes[-1:] * (6 - len(sizes))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("manifest", [COMMENTED, OTHER_PATCH, NO_PATCH], ids=["commented", "other", "none"])
def test_it_is_written_in_any_style(style, manifest):
    assert sizes_in(written(scenario(STYLES[style](manifest), "oom,oom"), [100, 200, 400])) == [100, 200, 400]


def test_comments_and_the_rest_of_the_patch_stay():
    manifest = written(scenario(COMMENTED), [100, 200, 400]).manifest
    assert all(kept in manifest for kept in ("# spot nodes", "cpu: 2  # measured", "# a guess"))


def test_a_patch_that_is_one_tag_cannot_be_extended():
    case = scenario(NO_PATCH)
    case = replace(case, manifest=m.workflow(m.pod() + """\npodSpecPatch: "{{=toJson({'hostname': 'a'}) }}\""""))
    assert written(case, [100, 200]) is None
