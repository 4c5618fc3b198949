"""Worker processes. They end with the process that started them, and leave Ctrl-C to it.

`ProcessPoolExecutor` and loky send all results through one pipe, and wait for ever if a worker is
killed halfway through a message. Here each worker has its own pipe, which closes when it dies.
"""

from __future__ import annotations

import multiprocessing
import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from queue import SimpleQueue
from typing import Any

from maskc.support.collector import collect_seldom
from maskc.support.interrupts import interrupts_deferred

_MOST_WORKERS = 61
"""Bounds the memory that a slip in `--jobs` can take."""


def cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@contextmanager
def worker_pool(jobs: int | None) -> Iterator[Executor]:
    """A pool of `jobs` processes, or one a core. After an error or Ctrl-C, no job is waited for."""
    count = min(jobs or cores(), _MOST_WORKERS)
    pool = _Pool(count)
    try:
        with interrupts_deferred(), _sigint_blocked():  # or a new worker could be lost track of
            for _ in range(count):
                pool.add_worker()
        yield pool
        pool.shutdown()
    finally:
        with interrupts_deferred():
            pool.kill_workers()
            pool.shutdown(cancel_futures=True)
            for worker, pipe in pool.workers.items():
                worker.join()
                pipe.close()


class _Pool(ThreadPoolExecutor):
    """Each thread hands its job to an idle worker, and waits for the answer."""

    def __init__(self, count: int) -> None:
        super().__init__(count)
        self.workers: dict[BaseProcess, Connection] = {}
        self._idle: SimpleQueue[Connection] = SimpleQueue()

    def add_worker(self) -> None:
        context = multiprocessing.get_context("spawn")  # forking is unsafe beside other threads
        ours, theirs = context.Pipe()
        worker = context.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs:
            worker.start()
        self.workers[worker] = ours
        self._idle.put(ours)

    def kill_workers(self) -> None:
        for worker in self.workers:
            worker.kill()

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        with interrupts_deferred():  # or a thread could start that `shutdown` does not know of
            return super().submit(self._run, partial(function, *args, **kwargs))

    def _run(self, job: Callable[[], object]) -> object:
        request, pipe = pickle.dumps(job), self._idle.get()
        try:
            pipe.send_bytes(request)
            answer = pipe.recv_bytes()
        except (EOFError, OSError, MemoryError):
            self.kill_workers()  # so that a caller who waits for another job fails at once too
            raise BrokenProcessPool("a worker process died") from None
        finally:
            self._idle.put(pipe)
        result, error = pickle.loads(answer)
        if error is not None:
            raise error
        return result


@contextmanager
def _sigint_blocked() -> Iterator[None]:
    """A new worker inherits the block, so it prints no traceback if Ctrl-C comes as it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # or the first worker would start it, which lifts the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent has died
        while True:
            pipe.send_bytes(_answer(pipe.recv_bytes()))


def _answer(request: bytes) -> bytes:
    try:
        job = pickle.loads(request)
        return pickle.dumps((job(), None))
    except BaseException as error:
        error.add_note(traceback.format_exc())  # a traceback itself cannot be pickled
        return pickle.dumps((None, error))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
