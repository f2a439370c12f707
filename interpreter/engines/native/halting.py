"""Lets Ctrl-C stop compiled code, by a flag that the code tests.

Python handles a signal only on its main thread, and only between its own instructions.
"""

from __future__ import annotations

import contextlib
import ctypes
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from .ir import Function

T = TypeVar("T")
_FLAG = ctypes.c_int32()
SYMBOL, ADDRESS = "gdl_halted", ctypes.addressof(_FLAG)  # linked by name, since cached code outlives the process
_POLL_SECONDS = 0.1  # on Windows, a wait with no timeout cannot be interrupted


def is_halted(f: Function) -> str:
    """Write the code that tests the flag, and return the result of that test."""
    f.module.define(f"@{SYMBOL} = external global i32")
    return f.test("ne", f.value(f"load volatile i32, ptr @{SYMBOL}{f.module.alias_tag('halting')}"), 0, "i32")


@contextlib.contextmanager
def halted() -> Iterator[None]:
    """Make every compiled game end at once while the block runs. Their statuses then mean nothing."""
    _FLAG.value = 1
    try:
        yield
    finally:
        _FLAG.value = 0


def interruptible(call: Callable[[], T]) -> T:
    """Return the call's result. From the main thread the call is made on another, so that Ctrl-C can stop it."""
    if threading.current_thread() is not threading.main_thread():
        return call()
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(call)
        try:
            while not wait([future], _POLL_SECONDS).done:
                pass
        except KeyboardInterrupt:
            with halted():
                thread.shutdown()
            raise
        return future.result()
