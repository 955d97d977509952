"""Rendering only reads. Watchers start and stop the derived jobs."""

import asyncio
import copy
from dataclasses import replace

import pytest

from playground.app import lessons
from playground.app.views.tabs import TABS
from playground.model.scenario import Alternative


def snapshot(renderer):
    """The attributes of the store, of each view and of each job."""
    store = renderer.store
    owners = [store, *renderer.views.values(), store.simulation, *store._derived_jobs]
    attributes = [
        {name: copy.copy(value) if isinstance(value, list | dict) else value for name, value in vars(owner).items()}
        for owner in owners
    ]
    return store.param.values(), attributes, asyncio.all_tasks()


@pytest.mark.parametrize("tab", [tab.name for tab in TABS])
@pytest.mark.parametrize("settled", [False, True], ids=["just selected", "settled"])
def test_rendering_twice_changes_nothing(new_visitor, tab, settled):
    visitor = new_visitor(replace(lessons.opening(), compare=(Alternative(argo="3.6"),))).start()
    renderer = visitor.renderer
    if settled:
        visitor.do("results", "tab", name=tab)

    async def render_twice():
        renderer.handle("results", "tab", {"name": tab})
        before = snapshot(renderer)
        first = renderer.render(), renderer.plot_data
        assert (renderer.render(), renderer.plot_data) == first
        assert snapshot(renderer) == before

    visitor.run(render_twice())


def test_a_tabs_job_runs_without_rendering_and_only_while_the_tab_is_selected(indexer):
    job, store = indexer.renderer.views["timeline"]._chart, indexer.store

    async def select_and_leave():
        states = [job.running]
        for tab in ("timeline", "attempts"):
            store.result_tab = tab
            states.append(job.running)
        return states

    assert indexer.run(select_and_leave()) == [False, True, False]


def test_setting_the_scenario_starts_its_run_and_then_its_findings(indexer, example):
    async def change():
        indexer.store.scenario = replace(example, failures=())
        return indexer.store.findings.fresh

    assert indexer.run(change()) is False
    assert indexer.plotted == [(2048, "success")]
    assert indexer.store.findings.fresh


def test_views_are_reset_when_a_scenario_is_opened(indexer):
    indexer.do("console", "source", value="retries")
    indexer.do("header", "lesson", name=lessons.lessons()[0].name)
    assert indexer.renderer.views["console"].source == ""


def test_a_value_of_the_wrong_type_is_refused_where_it_is_set(indexer):
    with pytest.raises(ValueError, match="scenario"):
        indexer.store.scenario = "manifest: text"
