"""Compiles the bots' kernels, so that one text serves both engines. They are written in a small subset of Python.

- A kernel is an attrs class, or a function of its module. Every field, parameter and result is annotated.
- The types are `int` and `bool` (64 bits), `float`, the arrays `Ints`, `Longs` and `Floats`, a kernel class, a tuple of
  objects of one such class, and `Foreign`, which is compiled code. A local keeps the type that it is first given.
- The statements are assignment, `if`, `while`, `for` over a range or an array, `break`, `continue` and `return`.
- `and` and `or` give 0 or 1. Indexes, slice bounds and the operands of `//` and `%` must not be negative.
- The functions are `len`, `min`, `max`, `abs`, `int` and `math.sqrt`. Any other name is a constant of the module.

Nothing is allocated, and no index can leave its array: one that is out of range reads or writes the first item.
"""

from __future__ import annotations

import ast
import functools
import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any

import attrs

from ...engines.native.ir import Module
from .expressions import INT, NOTHING, SCALARS, Array, Expressions, Signature, Type, Typed, llvm_type


@functools.cache
def _definitions(module_name: str) -> dict[str, ast.FunctionDef]:
    """Return the syntax trees of a module's functions and methods, by qualified name."""
    found = {}
    for node in ast.parse(inspect.getsource(sys.modules[module_name])).body:
        if isinstance(node, ast.FunctionDef):
            found[node.name] = node
        elif isinstance(node, ast.ClassDef):
            found |= {f"{node.name}.{each.name}": each for each in node.body if isinstance(each, ast.FunctionDef)}
    return found


class Kernels:
    """Compiles kernels into one LLVM module. `implementations` gives the class that stands for each protocol."""

    def __init__(self, implementations: Mapping[type, type]) -> None:
        self.module, self._implementations = Module(False), implementations
        self.fields = functools.cache(self._fields)
        self._signatures: dict[Callable[..., Any], Signature] = {}

    def type_of(self, annotation: str, module_name: str) -> Type:
        if annotation in SCALARS:
            return SCALARS[annotation]
        if annotation.startswith("tuple["):
            return Array(self.type_of(annotation.removeprefix("tuple[").removesuffix(", ...]"), module_name))
        named: type = getattr(sys.modules[module_name], annotation)
        return self._implementations.get(named, named)

    def _fields(self, kernel: type) -> dict[str, tuple[int, Type]]:
        """Return each field's offset, in 64-bit words, and its type. An array takes two words: address and length."""
        found, place = {}, 0
        for field in attrs.fields(kernel):
            type = self.type_of(field.type, kernel.__module__)
            found[field.name] = place, type
            place += 2 if isinstance(type, Array) else 1
        return found

    def signature(self, function: Callable[..., Any], owner: type | None = None) -> Signature:
        """Return the function's signature. The first call for a function also compiles it."""
        if function not in self._signatures:
            home = function.__module__
            node = _definitions(home)[function.__qualname__]
            parameters = {}
            for each in node.args.args:
                type = self.type_of(ast.unparse(each.annotation), home) if each.annotation else owner
                assert type
                parameters[each.arg] = type
            result = self.type_of(ast.unparse(node.returns), home) if node.returns else NOTHING
            self._signatures[function] = Signature(function.__qualname__, parameters, result)
            _Function(self, self._signatures[function], vars(sys.modules[home])).compile(node.body)
        return self._signatures[function]

    def export(self, kernel: type, method: str) -> None:
        """Add a wrapper named `call.Class.method` for ctypes. It takes each array as an address and a length."""
        signature = self.signature(getattr(kernel, method), kernel)
        declared = []
        for name, type in signature.parameters.items():
            is_array = isinstance(type, Array)
            declared += [f"ptr %{name}", f"i64 %{name}.length"] if is_array else [f"{llvm_type(type)} %{name}"]
        f = self.module.function(f"call.{signature.name}", ", ".join(declared), public=True)
        code = Expressions(f, self, {})
        arguments = [
            code.array(f"%{name}", f"%{name}.length", type) if isinstance(type, Array) else Typed(f"%{name}", type)
            for name, type in signature.parameters.items()
        ]
        assert signature.result in (INT, NOTHING)
        f.ret(code.call(signature, arguments).value)


class _Function(Expressions):
    def __init__(self, kernels: Kernels, signature: Signature, constants: Mapping[str, Any]) -> None:
        declared = ", ".join(f"{llvm_type(type)} %{name}.given" for name, type in signature.parameters.items())
        super().__init__(
            kernels.module.function(signature.name, declared, llvm_type(signature.result)), kernels, constants
        )
        self._signature = signature
        self._loops: list[tuple[str, str]] = []  # where `continue` and `break` go

    def compile(self, body: list[ast.stmt]) -> None:
        for name, type in self._signature.parameters.items():
            self._assign(ast.Name(name), Typed(f"%{name}.given", type))
        self._body(body)
        if self._signature.result is NOTHING:
            self.f.ret(0)

    def _body(self, body: list[ast.stmt]) -> None:
        for statement in body:
            self._statement(statement)

    def _statement(self, s: ast.stmt) -> None:
        f = self.f
        match s:
            case ast.Expr(value=ast.Constant()):  # a docstring
                pass
            case ast.Expr():
                self.value(s.value)
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                for target, value in zip(targets, [self.value(each) for each in values], strict=True):
                    self._assign(target, value)
            case ast.Assign(targets=[target]):
                self._assign(target, self.value(s.value))
            case ast.AugAssign(target=ast.Name()):
                self._assign(s.target, self.binary(s.op, self.value(s.target), self.value(s.value)))
            case ast.AugAssign():
                place = self.place(s.target)
                self.store(place, self.binary(s.op, self.load(place), self.value(s.value)))
            case ast.If():
                after = f.label()
                with f.when(self.truth(s.test)):
                    self._body(s.body)
                    f.jump(after)
                self._body(s.orelse)
                f.begin(after)
            case ast.While(orelse=[]):
                top, after = f.begin(), f.label()
                f.jump_if(f.op("xor", self.truth(s.test), 1, "i1"), after)
                self._round(s.body, top, after)
            case ast.For(orelse=[]):
                self._for(s)
            case ast.Continue():
                f.jump(self._loops[-1][0])
            case ast.Break():
                f.jump(self._loops[-1][1])
            case ast.Return(value=None):
                f.ret(0)
            case ast.Return(value=ast.expr() as returned):
                result = self._signature.result
                f.end(f"ret {llvm_type(result)} {self.converted(self.value(returned), result)}")
            case _:
                raise TypeError(f"a kernel cannot have `{ast.unparse(s)}`")

    def _round(self, body: list[ast.stmt], top: str, after: str) -> None:
        self._loops.append((top, after))
        self._body(body)
        self._loops.pop()
        self.f.jump(top)
        self.f.begin(after)

    def _for(self, s: ast.For) -> None:
        f, items, start = self.f, None, "0"
        match s.iter:
            case ast.Call(func=ast.Name(id="range"), args=[end]):
                stop = self.value(end).value
            case ast.Call(func=ast.Name(id="range"), args=[first, end]):
                start, stop = self.value(first).value, self.value(end).value
            case _:
                items = self.value(s.iter)
                stop = self.length(items)
        counter, after = f.slot(), f.label()
        f.put(counter, start)
        top = f.begin()
        index = f.get(counter)
        f.jump_if(f.test("sge", index, stop), after)
        f.increment(counter)
        self._assign(s.target, self.load(self.item(items, index)) if items else Typed(index, INT))
        self._round(s.body, top, after)

    def _assign(self, target: ast.expr, value: Typed) -> None:
        match target:
            case ast.Subscript(slice=ast.Slice()):
                self.copy(self.value(target), value)
            case ast.Name(id=name) if name not in self.locals:
                self.store(self.new_local(name, value.type), value)
            case _:
                self.store(self.place(target), value)
