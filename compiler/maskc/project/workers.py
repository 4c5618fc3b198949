"""The default executor: processes that never outlive the run."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager

from maskc.interrupts import interrupts_deferred


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def worker_pool(count: int) -> Iterator[Executor | None]:
    """None for a single worker, whose work this process can do."""
    if count == 1:
        yield None
        return
    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(count, initializer=_start_worker, initargs=gc.get_threshold())
    try:
        yield pool
    except BaseException:
        with interrupts_deferred():  # a shutdown alone would wait for the running compiles
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()
        raise
    finally:
        pool.shutdown()


def _start_worker(*thresholds: int) -> None:
    gc.set_threshold(*thresholds)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches all, and the parent answers it
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
