import pytest

import playground
from tests.lint import manifests as m
from tests.lint.helpers import assert_found, codes, example, scenario
from tests.lint.manifests import pod, workflow

CODE = "lock-deadlock"


SLOTS = "---\nkind: ConfigMap\nmetadata: {name: slots}\ndata: {size: '2'}\n"
SEMAPHORE = "synchronization: {semaphores: [{configMapKeyRef: {name: slots, key: size}}]}"


def test_the_caller_holds_it():
    assert_found(CODE, example(CODE), "mutexes", "which its own caller `main` holds")


def test_the_workflow_holds_it():
    mutex = "synchronization: {mutexes: [{name: db}]}\n"
    assert_found(CODE, scenario(workflow(f"{pod()}\n{mutex}", spec=mutex)), "mutexes", "its own workflow holds")


@pytest.mark.parametrize(("items", "is_stuck"), [("[a]", False), ("[a, b]", True)])
def test_a_semaphore_is_reported_once_callers_have_taken_every_slot(items, is_stuck):
    main = f"name: main\nsteps: [[{{name: each, template: outer, withItems: {items}}}]]"
    outer = f"name: outer\n{SEMAPHORE}\nsteps: [[{{name: first, template: free}}], [{{name: inner, template: work}}]]"
    case = scenario(workflow(main, outer, pod("", name="free"), f"{m.WORK}\n{SEMAPHORE}") + SLOTS)
    assert (CODE in codes(case), playground.simulate(case).phase == "Running") == (is_stuck, is_stuck)
