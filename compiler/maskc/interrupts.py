"""Ctrl-C and SIGTERM, for work that must end tidily."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Interrupted(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.signal = signal.Signals(number)


@contextmanager
def interrupts_raised() -> Iterator[None]:
    """Both unwind the stack. By default, SIGTERM ends a process where it stands."""

    def stop(number: int) -> None:
        raise Interrupted(number)

    with _handled(stop):
        yield


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Both take effect only when the block has ended."""
    received: list[int] = []
    try:
        with _handled(received.append):
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


@contextmanager
def _handled(handler: Callable[[int], None]) -> Iterator[None]:
    earlier = {}
    try:
        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            for each in (signal.SIGINT, signal.SIGTERM):
                if signal.getsignal(each) not in (None, signal.SIG_IGN):
                    earlier[each] = signal.signal(each, lambda number, _: handler(number))
        yield
    finally:
        for each, previous in earlier.items():
            signal.signal(each, previous)
