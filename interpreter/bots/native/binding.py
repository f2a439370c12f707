"""Lays kernel objects out as their compiled code expects, and calls that code from Python."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import numpy as np

from ...engines.native import machine_code
from ...engines.native.memory import address_of
from .expressions import FLOAT, FOREIGN, INT, Array, Type
from .statements import Kernels

T = TypeVar("T")


class CompiledKernels:
    def __init__(self, exported: Mapping[type, Sequence[str]], implementations: Mapping[type, type]) -> None:
        kernels = Kernels(implementations)
        methods = [(kernel, name) for kernel, names in exported.items() for name in names]
        for kernel, name in methods:
            kernels.export(kernel, name)
        self._engine = machine_code.linked(str(kernels.module))
        self.fields: Callable[[type], Mapping[str, tuple[int, Type]]] = kernels.fields
        self.methods: dict[tuple[type, str], Callable[..., int]] = {}
        for kernel, name in methods:
            signature = kernels.signature(getattr(kernel, name), kernel)
            words = sum(2 if isinstance(each, Array) else 1 for each in signature.parameters.values())
            prototype = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_int64] * words)
            self.methods[kernel, name] = prototype(self._engine.get_function_address(f"call.{signature.name}"))


class Binder:
    """Copies kernel objects into the layout that compiled code expects.

    Each object is laid out once, so kernels that shared an object still share it. After calling `bound`, use only the
    proxy that it returns, since the original's numbers are no longer updated.
    """

    def __init__(self, code: CompiledKernels) -> None:
        self.code = code
        self._laid: dict[int, tuple[object, ctypes.Array[ctypes.c_int64]]] = {}  # by id, with the object kept alive

    def bound(self, kernel: T) -> T:
        return cast(T, _Proxy(self, kernel))

    def words(self, kernel: object) -> ctypes.Array[ctypes.c_int64]:
        if id(kernel) not in self._laid:
            if isinstance(kernel, tuple):
                words = [*(ctypes.addressof(self.words(each)) for each in kernel), 0]
            else:
                fields = self.code.fields(type(kernel)).items()
                words = [word for name, (_, of) in fields for word in self.encoded(getattr(kernel, name), of)]
            self._laid[id(kernel)] = kernel, (ctypes.c_int64 * len(words))(*words)
        return self._laid[id(kernel)][1]

    def encoded(self, value: Any, of: Type) -> list[int]:
        if of is INT:
            return [int(value)]
        if of is FLOAT:
            return [int(np.float64(value).view(np.int64))]
        if of is FOREIGN:
            return [value.address]
        if isinstance(value, memoryview):
            return [address_of(value), len(value)]
        address = ctypes.addressof(self.words(value))
        return [address, len(value)] if isinstance(value, tuple) else [address]


class _Proxy:
    """Stands for a kernel object. Its numbers are in the laid-out copy, and its arrays are the original's."""

    def __init__(self, binder: Binder, kernel: object) -> None:
        vars(self).update(_binder=binder, _kernel=kernel, _words=binder.words(kernel))

    def __getattr__(self, name: str) -> Any:
        binder, kernel = self._binder, self._kernel
        if method := binder.code.methods.get((type(kernel), name)):
            found: Any = functools.partial(_call, method, binder, ctypes.addressof(self._words))
        else:
            place, of = binder.code.fields(type(kernel))[name]
            if of in (INT, FLOAT):
                return self._words[place] if of is INT else float(np.int64(self._words[place]).view(np.float64))
            found = getattr(kernel, name)
            if isinstance(found, tuple):
                found = tuple(map(binder.bound, found))
            elif isinstance(of, type):
                found = binder.bound(found)
        vars(self)[name] = found
        return found

    def __setattr__(self, name: str, value: float) -> None:
        place, of = self._binder.code.fields(type(self._kernel))[name]
        assert of in (INT, FLOAT)
        [self._words[place]] = self._binder.encoded(value, of)


def _call(method: Callable[..., int], owner: Binder, address: int, *arguments: int | memoryview[Any]) -> int:
    """Call a compiled method. `owner` is passed only to keep the object at the address alive during the call."""
    words = [address]
    for each in arguments:
        words += (address_of(each), len(each)) if isinstance(each, memoryview) else (each,)
    return method(*words)
