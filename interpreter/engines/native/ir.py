"""Writes LLVM's text form.

A value is its name in that text, or an integer. Whatever changes lives in a stack slot, which LLVM's own passes turn
into a register, so nothing here writes a phi node.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator, Sequence
from typing import Any

Value = str | int
_LONGEST_OPTIMIZED = 15_000  # lines
_RARELY = '!{!"branch_weights", i32 1, i32 5000}'


class Module:
    def __init__(self, has_pdep: bool = False) -> None:
        self.has_pdep = has_pdep  # x86's instruction for finding the nth set bit
        self.functions: list[Function] = []
        self._globals: dict[str, None] = {}
        self._metadata: dict[str, str] = {}
        self._constants: dict[object, str] = {}
        self._shared: dict[str, str] = {}

    def function(
        self, name: str, parameters: str, result: str = "i64", attributes: str = "", public: bool = False
    ) -> Function:
        linkage = "" if public else "internal "
        self.functions.append(Function(self, f"define {linkage}{result} @{name}({parameters}) nounwind {attributes}"))
        return self.functions[-1]

    def share(self, f: Function, parameters: str) -> str:
        """Add a function that was made without a header, unless one with the same text exists. Return its name."""
        text = f"({parameters}) nounwind noinline {f.body()}"
        return self._shared.setdefault(text, f"@part{len(self._shared)}")

    def define(self, text: str) -> None:
        self._globals[text] = None

    def declare(self, signature: str) -> None:
        self._globals[f"declare {signature}"] = None

    def constant_array(self, key: object, values: Sequence[int]) -> str:
        """Return the name of a global array of these values. It is defined only once for each key."""
        if key not in self._constants:
            name = self._constants[key] = f"@table{len(self._constants)}"
            items = ", ".join(f"i32 {int(value)}" for value in values)
            self._globals[f"{name} = private constant [{len(values)} x i32] [{items}]"] = None
        return self._constants[key]

    def metadata(self, text: str) -> str:
        return self._metadata.setdefault(text, f"!{len(self._metadata)}")

    def alias_tag(self, name: object) -> str:
        """Return a suffix for a load or store. LLVM assumes that accesses with different names never overlap."""
        root = self.metadata("!{}")
        kind = self.metadata(f'!{{!"{name}", {root}, i64 0}}')
        access = self.metadata(f"!{{{kind}, {kind}, i64 0}}")
        return f", !tbaa {access}"

    def __str__(self) -> str:
        metadata = (f"{name} = {text}" for text, name in self._metadata.items())
        shared = (f"define internal i64 {name}{text}" for text, name in self._shared.items())
        return "\n".join([*self._globals, *shared, *map(str, self.functions), *metadata])


class Function:
    def __init__(self, module: Module, header: str = "") -> None:
        """A function with no header is meant for `Module.share`, and takes the lists that it uses as parameters."""
        self.module, self._header = module, header
        self.is_shared = not header
        self.lists: dict[Any, str] = {}
        self._entry: list[str] = []
        self._lines: list[str] = []
        self._names = 0

    def __str__(self) -> str:
        """Return the function's text. A very long function is marked `optnone`, as optimizing it is too slow."""
        header = self._header
        if len(self._lines) > _LONGEST_OPTIMIZED:
            header = re.sub("alwaysinline|inlinehint|noinline", "", header) + " noinline optnone"
        return f"{header} {self.body()}"

    def body(self) -> str:
        return "\n".join(["{", *self._entry, *self._lines, "unreachable", "}"])

    # Values

    def value(self, instruction: str) -> str:
        self._names += 1
        self._lines.append(f"%v{self._names} = {instruction}")
        return f"%v{self._names}"

    def do(self, instruction: str) -> None:
        self._lines.append(instruction)

    def op(self, name: str, left: Value, right: Value, type: str = "i64") -> str:
        return self.value(f"{name} {type} {left}, {right}")

    def test(self, relation: str, left: Value, right: Value = 0, type: str = "i64") -> str:
        return self.op(f"icmp {relation}", left, right, type)

    def select(self, condition: str, then: Value, otherwise: Value) -> str:
        return self.value(f"select i1 {condition}, i64 {then}, i64 {otherwise}")

    def cast(self, how: str, value: Value, old: str, new: str) -> str:
        return str(value) if old == new else self.value(f"{how} {old} {value} to {new}")

    def intrinsic(self, name: str, type: str, *arguments: Value, zero_is_defined: bool = False) -> str:
        """Call an LLVM intrinsic whose arguments and result have one type. `zero_is_defined` adds `cttz`'s flag."""
        suffix = type
        if type.startswith("<"):  # `<8 x i32>` is spelled `v8i32`
            suffix = "v" + type.strip("<>").replace(" x ", "")
        parameters = [type] * len(arguments)
        typed = [f"{type} {each}" for each in arguments]
        if zero_is_defined:
            parameters.append("i1")
            typed.append("i1 0")
        function = f"{type} @llvm.{name}.{suffix}"
        self.module.declare(f"{function}({', '.join(parameters)})")
        return self.value(f"call {function}({', '.join(typed)})")

    # Memory

    def slot(self, type: str = "i64", initial: Value = 0) -> str:
        self._names += 1
        self._entry += [f"%s{self._names} = alloca {type}", f"store {type} {initial}, ptr %s{self._names}"]
        return f"%s{self._names}"

    def array(self, length: int) -> str:
        self._names += 1
        self._entry.append(f"%s{self._names} = alloca [{length} x i64]")
        return f"%s{self._names}"

    def initialize(self, slot: str, value: Value) -> None:
        """Set a stack slot on entry to the function."""
        self._entry.append(f"store i64 {value}, ptr {slot}")

    def get(self, slot: str, type: str = "i64") -> str:
        return self.value(f"load {type}, ptr {slot}")

    def put(self, slot: str, value: Value, type: str = "i64") -> None:
        self.do(f"store {type} {value}, ptr {slot}")

    def increment(self, slot: str) -> None:
        self.put(slot, self.op("add", self.get(slot), 1))

    def at(self, pointer: str, index: Value, type: str = "i32") -> str:
        return pointer if index == 0 else self.value(f"getelementptr {type}, ptr {pointer}, i64 {index}")

    def load(self, pointer: str, index: Value, alias_tag: str = "") -> str:
        """Load a 32-bit integer, and return it widened to 64 bits."""
        return self.cast("sext", self.value(f"load i32, ptr {self.at(pointer, index)}{alias_tag}"), "i32", "i64")

    def store(self, pointer: str, index: Value, value: Value, alias_tag: str = "") -> None:
        narrow = (
            int(value) if isinstance(value, int) and abs(value) < 1 << 31 else self.cast("trunc", value, "i64", "i32")
        )
        self.do(f"store i32 {narrow}, ptr {self.at(pointer, index)}{alias_tag}")

    def copy(self, target: str, source: str, size: Value) -> None:
        """Copy `size` bytes from `source` to `target`."""
        self.module.declare("void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")
        self.do(f"call void @llvm.memcpy.p0.p0.i64(ptr align 4 {target}, ptr align 4 {source}, i64 {size}, i1 0)")

    # Control

    def label(self) -> str:
        self._names += 1
        return f"b{self._names}"

    def begin(self, label: str | None = None) -> str:
        """Start a block and return its label. The code so far falls through into the new block."""
        label = label or self.label()
        self._lines += [f"br label %{label}", f"{label}:"]
        return label

    def end(self, terminator: str) -> None:
        """End a block. The code that is written next is unreachable until `begin` starts another block."""
        self._lines += [terminator, f"{self.label()}:"]

    def jump(self, label: str) -> None:
        self.end(f"br label %{label}")

    def jump_if(self, condition: str, label: str, rarely: bool = False) -> None:
        onward = self.label()
        self._branch(condition, label, onward, rarely)
        self._lines.append(f"{onward}:")

    def _branch(self, condition: str, then: str, otherwise: str, rarely: bool) -> None:
        weights = f", !prof {self.module.metadata(_RARELY)}" if rarely else ""
        self._lines.append(f"br i1 {condition}, label %{then}, label %{otherwise}{weights}")

    def ret(self, value: Value) -> None:
        self.end(f"ret i64 {value}")

    @contextlib.contextmanager
    def when(self, condition: str, rarely: bool = False) -> Iterator[None]:
        then, after = self.label(), self.label()
        self._branch(condition, then, after, rarely)
        self._lines.append(f"{then}:")
        yield
        self.begin(after)

    @contextlib.contextmanager
    def count(self, stop: Value) -> Iterator[str]:
        """Write a loop from 0 up to `stop` around the body of the `with`, and yield its index."""
        slot, after = self.slot(), self.label()
        self.put(slot, 0)
        top = self.begin()
        index = self.get(slot)
        self.jump_if(self.test("sge", index, stop), after)
        yield index
        self.increment(slot)
        self.jump(top)
        self.begin(after)
