"""Worker processes. They end with the process that started them, and leave Ctrl-C to it."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from maskc.interrupts import interrupts_deferred

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_MOST_WORKERS = 61
"""Windows allows no more."""


@contextmanager
def worker_pool(jobs: int | None) -> Iterator[Executor]:
    """By default, one process a core. After an error or Ctrl-C, no work is waited for."""
    others = set(multiprocessing.active_children())
    # Forking is unsafe beside the thread that draws progress.
    context = multiprocessing.get_context("spawn")
    count = min(jobs or cores(), _MOST_WORKERS)
    with _Pool(count, context, _prepare) as pool:
        try:
            # The pool watches a worker for its death only from the submission after its start.
            for _ in range(count + 1):
                pool.submit(int)
            yield pool
        except BaseException:
            with interrupts_deferred():
                for worker in set(multiprocessing.active_children()) - others:
                    worker.kill()
            raise


class _Pool(ProcessPoolExecutor):
    def submit(
        self,
        function: Callable[_Arguments, _Result],
        /,
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> Future[_Result]:
        with interrupts_deferred(), _interrupts_blocked():  # no new worker is lost track of
            return super().submit(function, *arguments, **keywords)


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A new worker inherits this, so it prints no traceback if Ctrl-C comes while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000)  # a compile makes millions of tuples and hardly a cycle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
