"""Lets Ctrl-C stop compiled code. Python hears a signal only between its own instructions, and on its main thread."""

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
SYMBOL, ADDRESS = "gdl_halted", ctypes.addressof(_FLAG)  # for the linker, since machine code outlasts a process
_POLL_SECONDS = 0.1  # on Windows, a wait with no end hears no signal


def is_halted(f: Function) -> str:
    """Writes the code that tests the flag."""
    f.module.define(f"@{SYMBOL} = external global i32")
    return f.test("ne", f.value(f"load volatile i32, ptr @{SYMBOL}{f.module.alias_tag('halting')}"), 0, "i32")


@contextlib.contextmanager
def halted() -> Iterator[None]:
    """Meanwhile, every compiled game ends at once, with a status that means nothing."""
    _FLAG.value = 1
    try:
        yield
    finally:
        _FLAG.value = 0


def interruptible(call: Callable[[], T]) -> T:
    """On the main thread, makes the call on another, so that this one is free to hear Ctrl-C."""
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
