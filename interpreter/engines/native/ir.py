"""Writes LLVM's text form. Values are their names, and whatever changes lives in a slot that LLVM makes a register."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence

Value = str | int
_RARELY = '!{!"branch_weights", i32 1, i32 5000}'


class Module:
    def __init__(self) -> None:
        self.functions: list[Function] = []
        self._globals: dict[str, None] = {}
        self._notes: dict[str, str] = {}
        self._tables: dict[object, str] = {}

    def function(
        self, name: str, parameters: str, result: str = "i64", traits: str = "", public: bool = False
    ) -> Function:
        linkage = "" if public else "internal "
        self.functions.append(Function(self, f"define {linkage}{result} @{name}({parameters}) nounwind {traits}"))
        return self.functions[-1]

    def declare(self, signature: str) -> None:
        self._globals[f"declare {signature}"] = None

    def table(self, key: object, values: Sequence[int]) -> str:
        if key not in self._tables:
            name = self._tables[key] = f"@table{len(self._tables)}"
            items = ", ".join(f"i32 {int(value)}" for value in values)
            self._globals[f"{name} = private constant [{len(values)} x i32] [{items}]"] = None
        return self._tables[key]

    def note(self, text: str) -> str:
        return self._notes.setdefault(text, f"!{len(self._notes)}")

    def apart(self, name: object) -> str:
        """Ends a load or store. It tells LLVM that those with different names never touch the same memory."""
        kind = self.note(f'!{{!"{name}", {self.note("!{}")}, i64 0}}')
        return f", !tbaa {self.note(f'!{{{kind}, {kind}, i64 0}}')}"

    def __str__(self) -> str:
        notes = (f"{name} = {text}" for text, name in self._notes.items())
        return "\n".join([*self._globals, *map(str, self.functions), *notes])


class Function:
    def __init__(self, module: Module, header: str) -> None:
        self.module, self._header = module, header
        self._entry: list[str] = []
        self._lines: list[str] = []
        self._names = 0

    def __str__(self) -> str:
        return "\n".join([f"{self._header} {{", *self._entry, *self._lines, "unreachable", "}"])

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

    def intrinsic(self, name: str, type: str, *arguments: Value, flag: bool = False) -> str:
        """One that takes and gives a single type; with `flag`, a last argument of false follows."""
        suffix = type.strip("<>").replace(" x ", "")
        full = f"@llvm.{name}.{'v' * type.startswith('<')}{suffix}"
        self.module.declare(f"{type} {full}({', '.join([type] * len(arguments) + ['i1'] * flag)})")
        return self.value(
            f"call {type} {full}({', '.join([f'{type} {each}' for each in arguments] + ['i1 0'] * flag)})"
        )

    # Memory

    def slot(self, type: str = "i64", initial: Value = 0) -> str:
        self._names += 1
        self._entry += [f"%s{self._names} = alloca {type}", f"store {type} {initial}, ptr %s{self._names}"]
        return f"%s{self._names}"

    def get(self, slot: str, type: str = "i64") -> str:
        return self.value(f"load {type}, ptr {slot}")

    def put(self, slot: str, value: Value, type: str = "i64") -> None:
        self.do(f"store {type} {value}, ptr {slot}")

    def increase(self, slot: str) -> str:
        self.put(slot, more := self.op("add", self.get(slot), 1))
        return more

    def at(self, pointer: str, index: Value, type: str = "i32") -> str:
        return self.value(f"getelementptr {type}, ptr {pointer}, i64 {index}")

    def load(self, pointer: str, index: Value, apart: str = "") -> str:
        """A 32-bit word, widened."""
        return self.cast("sext", self.value(f"load i32, ptr {self.at(pointer, index)}{apart}"), "i32", "i64")

    def store(self, pointer: str, index: Value, value: Value, apart: str = "") -> None:
        self.do(f"store i32 {self.cast('trunc', value, 'i64', 'i32')}, ptr {self.at(pointer, index)}{apart}")

    def copy(self, target: str, source: str, size: int) -> None:
        """`size` is in bytes."""
        self.module.declare("void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)")
        self.do(f"call void @llvm.memcpy.p0.p0.i64(ptr align 4 {target}, ptr align 4 {source}, i64 {size}, i1 0)")

    # Control

    def label(self) -> str:
        self._names += 1
        return f"b{self._names}"

    def begin(self, label: str | None = None) -> str:
        """Starts a block, which the code so far runs on into."""
        label = label or self.label()
        self._lines += [f"br label %{label}", f"{label}:"]
        return label

    def end(self, terminator: str) -> None:
        """Ends a block. What is written next is reached only by a label of its own."""
        self._lines += [terminator, f"{self.label()}:"]

    def jump(self, label: str) -> None:
        self.end(f"br label %{label}")

    def jump_if(self, condition: str, label: str, rarely: bool = False) -> None:
        onward, weights = self.label(), f", !prof {self.module.note(_RARELY)}" if rarely else ""
        self._lines += [f"br i1 {condition}, label %{label}, label %{onward}{weights}", f"{onward}:"]

    def give(self, value: Value) -> None:
        self.end(f"ret i64 {value}")

    @contextlib.contextmanager
    def when(self, condition: str, rarely: bool = False) -> Iterator[None]:
        then, after = self.label(), self.label()
        self.jump_if(condition, then, rarely)
        self.jump(after)
        self.begin(then)
        yield
        self.begin(after)

    @contextlib.contextmanager
    def count(self, stop: Value, slot: str | None = None) -> Iterator[str]:
        slot, after = slot or self.slot(), self.label()
        self.put(slot, 0)
        top = self.begin()
        self.jump_if(self.test("sge", index := self.get(slot), stop), after)
        yield index
        self.increase(slot)
        self.jump(top)
        self.begin(after)
