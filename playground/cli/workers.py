"""Doing a command's tasks on several cores, with a progress bar on a terminal."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

import click

Task = TypeVar("Task")
Answer = TypeVar("Answer")


class _ThisProcess:
    do: Callable[[Any], Any]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def do_all(
    start: Callable[[], Callable[[Task], Answer]],
    tasks: Sequence[Task],
    processes: int,
    label: str,
    size: Callable[[Task], int] = lambda _: 1,
    done: int = 0,
) -> list[Answer]:
    """The answers, in order. Each process calls `start` once, for the function that does a task.

    The bar counts each task as its `size`, and starts at `done`.
    """
    with ExitStack() as stack:
        if processes < 2:
            answers: Iterator[Answer] = map(start(), tasks)
        else:
            pool = ProcessPoolExecutor(processes, initializer=_start_process, initargs=(start,))
            stack.callback(pool.shutdown, cancel_futures=True)
            answers = pool.map(_do, tasks)
        is_hidden = len(tasks) < 2 or not sys.stderr.isatty()
        length = done + sum(map(size, tasks))
        bar = stack.enter_context(
            click.progressbar(length=length, label=label, hidden=is_hidden, show_pos=True, file=sys.stderr)
        )
        bar.update(done)
        collected = []
        for task, answer in zip(tasks, answers, strict=True):
            collected.append(answer)
            bar.update(size(task))
        return collected


def _start_process(start: Callable[[], Callable[[Any], Any]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the command to handle
    _ThisProcess.do = start()


def _do(task: Any) -> Any:
    return _ThisProcess.do(task)
