"""Long work gives way to newer work, and to other visitors."""

import asyncio
import contextvars
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from playground.app.state import jobs
from playground.app.state.jobs import Job, JobContext
from playground.support.work import checkpoint


def for_ever():
    while True:
        yield "Still at it"


def answering(value):
    yield "Answering"
    return value()


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.005)


def test_endless_work_shows_progress_and_gives_way_to_newer_work(monkeypatch):
    monkeypatch.setattr(jobs, "_PROGRESS_INTERVAL", 0.01)

    async def scenario():
        job = Job(JobContext(notify=lambda: None))
        job.start(for_ever())
        await until(lambda: job.progress == "Still at it")
        job.start(answering(lambda: 42))
        await until(lambda: job.fresh)
        return job.value, job.progress

    assert asyncio.run(scenario()) == (42, "")


def test_a_step_that_cannot_be_sliced_holds_up_only_its_own_visitor():
    release = threading.Event()

    async def scenario():
        stuck, other = (Job(JobContext(lambda: None, ThreadPoolExecutor(1))) for _ in range(2))
        stuck.start(answering(lambda: release.wait(20)))
        other.start(answering(lambda: "mine"))
        await until(lambda: other.fresh)
        was_running = stuck.running
        release.set()
        await until(lambda: stuck.fresh)
        return was_running, other.value, stuck.value

    assert asyncio.run(scenario()) == (True, "mine", True)


def test_a_newer_start_ends_a_step_that_only_calls_checkpoint():
    began = threading.Event()

    def unsliced():
        began.set()
        for _ in range(20_000):
            checkpoint()
            time.sleep(0.001)
        ran_to_the_end.append(True)

    async def scenario():
        job = Job(JobContext(lambda: None, ThreadPoolExecutor(1)))
        job.start(answering(unsliced))
        await until(began.is_set)
        job.start(answering(lambda: "newer"))
        await until(lambda: job.fresh)
        return job.value

    ran_to_the_end = []
    assert (asyncio.run(scenario()), ran_to_the_end) == ("newer", [])


@pytest.mark.parametrize(("short_jobs", "long_jobs", "sleeps"), [(0, 0, False), (1, 0, True), (0, 1, False)])
def test_long_work_sleeps_only_for_short_work_in_this_process(monkeypatch, short_jobs, long_jobs, sleeps):
    """The clocks are made up: each step takes a second of this thread's time, and ten of the wall's."""
    steps, slept = [], []
    clocks = SimpleNamespace(
        monotonic=lambda: 10 * len(steps),
        thread_time=lambda: len(steps),
        process_time=lambda: (1 + short_jobs + long_jobs) * len(steps),
    )
    monkeypatch.setattr(jobs, "time", clocks)
    monkeypatch.setattr(jobs._SlicedWork, "_time_of_long_jobs", long_jobs)
    work = jobs._SlicedWork(steps.append(step) for step in range(5))
    monkeypatch.setattr(work.cancelled, "wait", slept.append)
    contextvars.copy_context().run(work.run_slice_throttled)
    assert bool(slept) == sleeps


def test_work_waits_while_its_visitor_has_left(monkeypatch):
    monkeypatch.setattr(jobs, "_PROGRESS_INTERVAL", 0.001)
    monkeypatch.setattr(jobs, "_TIME_SLICE", 0.001)
    steps, looks = [], []

    def has_left():
        looks.append(len(steps))
        return len(looks) < 5

    async def scenario():
        job = Job(JobContext(lambda: None, has_left=has_left))
        job.start(steps.append(progress) for progress in for_ever())
        await until(lambda: len(looks) > 7)
        job.cancel()

    asyncio.run(scenario())
    assert looks[0] == looks[4] < looks[-1]


def test_a_fault_of_ours_is_a_message_and_keeps_the_last_answer():
    async def scenario():
        job = Job(JobContext(notify=lambda: None))
        for value in (lambda: 1, lambda: 1 / 0):
            job.start(answering(value))
            await until(lambda: not job.running)
        return job

    job = asyncio.run(scenario())
    assert (job.value, job.fresh) == (1, False)
    assert job.error.message.startswith("The playground itself failed here (ZeroDivisionError)")


def test_of_two_quick_edits_only_the_newer_is_shown(indexer, example):
    edits = [
        (
            "session",
            "edit",
            {"text": example.manifest.replace("? 4", f"? {size}"), "revision": indexer.store.editor.revision},
        )
        for size in (5, 6)
    ]
    indexer.together(*edits)
    assert indexer.plotted[1] == (6144, "exit 1")
