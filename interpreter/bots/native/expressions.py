"""Compiles the expressions of the kernels' subset of Python, and defines its types. See `statements.py`."""

from __future__ import annotations

import ast
import inspect
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from attrs import frozen

from ...engines.native.ir import Function


@frozen
class Scalar:
    name: str
    llvm: str


@frozen
class Array:
    item: Type


Type = Scalar | Array | type  # the last is a kernel class, whose objects are passed by address
INT, FLOAT, NOTHING = Scalar("int", "i64"), Scalar("float", "double"), Scalar("None", "i64")
FOREIGN = Scalar("Foreign", "ptr")  # a compiled function, which takes integers and addresses and gives an integer
_SLOT = Scalar("slot", "i32")  # an item of `Ints`, which is widened as it is read
SCALARS: dict[str, Type] = {
    "int": INT,
    "bool": INT,
    "float": FLOAT,
    "None": NOTHING,
    "Foreign": FOREIGN,
    "Ints": Array(_SLOT),
    "Longs": Array(INT),
    "Floats": Array(FLOAT),
}

_OF_INTS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.FloorDiv: "udiv",
    ast.Mod: "urem",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "shl",
    ast.RShift: "ashr",
}
_OF_FLOATS: dict[type, str] = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_RELATIONS: dict[type, tuple[str, str]] = {  # of integers, and of floats
    ast.Eq: ("eq", "oeq"),
    ast.NotEq: ("ne", "une"),
    ast.Lt: ("slt", "olt"),
    ast.LtE: ("sle", "ole"),
    ast.Gt: ("sgt", "ogt"),
    ast.GtE: ("sge", "oge"),
}


def llvm_type(type: Type) -> str:
    if isinstance(type, Scalar):
        return type.llvm
    return "{ptr, i64}" if isinstance(type, Array) else "ptr"


@frozen
class Typed:
    value: str
    type: Type


@frozen
class Place:
    """A local, a field or an array item: something that can be assigned to."""

    address: str
    type: Type
    alias_tag: str = ""


@frozen
class Signature:
    name: str
    parameters: Mapping[str, Type]
    result: Type


class Library(Protocol):
    def fields(self, kernel: type) -> dict[str, tuple[int, Type]]: ...

    def signature(self, function: Callable[..., Any], owner: type | None = None) -> Signature: ...


def _constant(value: object) -> Typed:
    if isinstance(value, float):
        return Typed(f"0x{struct.pack('>d', value).hex()}", FLOAT)
    if isinstance(value, int):
        return Typed(str(int(value)), INT)
    raise TypeError(f"a kernel cannot use {value!r}")


class Expressions:
    def __init__(self, f: Function, library: Library, constants: Mapping[str, Any]) -> None:
        self.f, self._library, self._constants = f, library, constants
        self.locals: dict[str, Place] = {}

    # Places

    def new_local(self, name: str, type: Type) -> Place:
        self.locals[name] = Place(self.f.slot(llvm_type(type), "zeroinitializer"), type)
        return self.locals[name]

    def place(self, e: ast.expr) -> Place:
        match e:
            case ast.Name():
                return self.locals[e.id]
            case ast.Attribute():
                return self._field(self.value(e.value), e.attr)
            case ast.Subscript():
                return self.item(self.value(e.value), self.converted(self.value(e.slice), INT))
        raise TypeError(f"a kernel cannot assign to `{ast.unparse(e)}`")

    def _field(self, owner: Typed, name: str) -> Place:
        assert isinstance(owner.type, type)
        word, field_type = self._library.fields(owner.type)[name]
        alias_tag = self.f.module.alias_tag(f"{owner.type.__name__}.{name}")
        return Place(self.f.at(owner.value, word, "i64"), field_type, alias_tag)

    def item(self, array: Typed, index: str) -> Place:
        assert isinstance(array.type, Array)
        f, item = self.f, llvm_type(array.type.item)
        safe = f.select(f.test("ult", index, self.length(array)), index, 0)
        return Place(f.at(self._address(array), safe, item), array.type.item, f.module.alias_tag(item))

    def load(self, place: Place) -> Typed:
        value = self.f.value(f"load {llvm_type(place.type)}, ptr {place.address}{place.alias_tag}")
        if place.type is _SLOT:
            return Typed(self.f.cast("sext", value, "i32", "i64"), INT)
        return Typed(value, place.type)

    def store(self, place: Place, value: Typed) -> None:
        stored = self.converted(value, place.type)
        self.f.do(f"store {llvm_type(place.type)} {stored}, ptr {place.address}{place.alias_tag}")

    def converted(self, value: Typed, type: Type) -> str:
        if value.type == type:
            return value.value
        if value.type is INT and type in (FLOAT, _SLOT):
            return self.f.cast("sitofp" if type is FLOAT else "trunc", value.value, "i64", llvm_type(type))
        raise TypeError(f"a kernel has {value.type} where it needs {type}")

    # Arrays

    def array(self, address: str, length: str, type: Type) -> Typed:
        half = self.f.value(f"insertvalue {{ptr, i64}} undef, ptr {address}, 0")
        return Typed(self.f.value(f"insertvalue {{ptr, i64}} {half}, i64 {length}, 1"), type)

    def _address(self, array: Typed) -> str:
        return self.f.value(f"extractvalue {{ptr, i64}} {array.value}, 0")

    def length(self, array: Typed) -> str:
        return self.f.value(f"extractvalue {{ptr, i64}} {array.value}, 1")

    def _slice(self, array: Typed, bounds: ast.Slice) -> Typed:
        assert isinstance(array.type, Array) and not bounds.step
        f, stop = self.f, self.length(array)
        if bounds.upper:
            stop = f.intrinsic("umin", "i64", self.value(bounds.upper).value, stop)
        start = f.intrinsic("umin", "i64", self.value(bounds.lower).value, stop) if bounds.lower else "0"
        address = f.at(self._address(array), start, llvm_type(array.type.item))
        return self.array(address, f.op("sub", stop, start), array.type)

    def copy(self, target: Typed, source: Typed) -> None:
        assert isinstance(target.type, Array) and target.type == source.type
        f = self.f
        items = f.intrinsic("umin", "i64", self.length(target), self.length(source))
        size = f.op("mul", items, 4 if target.type.item is _SLOT else 8)
        f.module.declare("void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)")
        f.do(
            f"call void @llvm.memmove.p0.p0.i64(ptr {self._address(target)}, ptr {self._address(source)}, i64 {size}, i1 0)"
        )

    # Values

    def value(self, e: ast.expr) -> Typed:
        match e:
            case ast.Constant():
                return _constant(e.value)
            case ast.Name() if e.id not in self.locals:
                return _constant(self._constants[e.id])
            case ast.Attribute(value=ast.Name(id=name)) if name not in self.locals:
                return _constant(getattr(self._constants[name], e.attr))
            case ast.Subscript(slice=ast.Slice() as bounds):
                return self._slice(self.value(e.value), bounds)
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self.load(self.place(e))
            case ast.BinOp():
                return self.binary(e.op, self.value(e.left), self.value(e.right))
            case ast.UnaryOp(op=ast.USub()):
                return self.binary(ast.Sub(), _constant(0), self.value(e.operand))
            case ast.UnaryOp(op=ast.Invert()):
                return self.binary(ast.BitXor(), _constant(-1), self.value(e.operand))
            case ast.UnaryOp(op=ast.Not()) | ast.BoolOp() | ast.Compare():
                return Typed(self.f.cast("zext", self.truth(e), "i1", "i64"), INT)
            case ast.IfExp():
                return self._conditional(e)
            case ast.Call(keywords=[]):
                return self._call(e.func, e.args)
        raise TypeError(f"a kernel cannot have `{ast.unparse(e)}`")

    def truth(self, e: ast.expr) -> str:
        f = self.f
        match e:
            case ast.UnaryOp(op=ast.Not()):
                return f.op("xor", self.truth(e.operand), 1, "i1")
            case ast.BoolOp():
                result, after = f.slot("i1"), f.label()
                for operand in e.values:
                    holds = self.truth(operand)
                    f.put(result, holds, "i1")
                    f.jump_if(f.op("xor", holds, int(isinstance(e.op, ast.And)), "i1"), after)
                f.begin(after)
                return f.get(result, "i1")
            case ast.Compare():
                operands, holds = [self.value(each) for each in (e.left, *e.comparators)], "1"
                for relation, left, right in zip(e.ops, operands, operands[1:], strict=False):
                    holds = f.op("and", holds, self._compare(relation, left, right), "i1")
                return holds
        return self._compare(ast.NotEq(), self.value(e), _constant(0))

    def _compare(self, relation: ast.cmpop, left: Typed, right: Typed) -> str:
        of_ints, of_floats = _RELATIONS[type(relation)]
        if left.type is INT and right.type is INT:
            return self.f.test(of_ints, left.value, right.value)
        return self.f.op(f"fcmp {of_floats}", self.converted(left, FLOAT), self.converted(right, FLOAT), "double")

    def binary(self, operator: ast.operator, left: Typed, right: Typed) -> Typed:
        f = self.f
        if left.type is not INT or right.type is not INT or isinstance(operator, ast.Div):
            operands = self.converted(left, FLOAT), self.converted(right, FLOAT)
            return Typed(f.op(_OF_FLOATS[type(operator)], *operands, "double"), FLOAT)
        second = right.value
        if isinstance(operator, ast.FloorDiv | ast.Mod):  # the processor would trap on 0
            second = f.intrinsic("umax", "i64", second, 1)
        elif isinstance(operator, ast.LShift | ast.RShift):
            second = f.op("and", second, 63)
        return Typed(f.op(_OF_INTS[type(operator)], left.value, second), INT)

    def _conditional(self, e: ast.IfExp) -> Typed:
        """Compile `a if test else b`. The result has the type of `a`."""
        f, after = self.f, self.f.label()
        with f.when(self.truth(e.test)):
            then = self.value(e.body)
            result = self.new_local(after, then.type)
            self.store(result, then)
            f.jump(after)
        self.store(result, self.value(e.orelse))
        f.begin(after)
        return self.load(result)

    # Calls

    def call(self, signature: Signature, arguments: Sequence[Typed]) -> Typed:
        pairs = zip(arguments, signature.parameters.values(), strict=True)
        listed = ", ".join(f"{llvm_type(type)} {self.converted(each, type)}" for each, type in pairs)
        return Typed(self.f.value(f"call {llvm_type(signature.result)} @{signature.name}({listed})"), signature.result)

    def _call(self, function: ast.expr, operands: list[ast.expr]) -> Typed:
        name = ast.unparse(function)
        if isinstance(function, ast.Attribute) and name != "math.sqrt":
            owner = self.value(function.value)
            assert isinstance(owner.type, type)
            arguments, method = [self.value(each) for each in operands], getattr(owner.type, function.attr)
            if inspect.isfunction(method):
                return self.call(self._library.signature(method, owner.type), [owner, *arguments])
            return self._foreign(self.load(self._field(owner, function.attr)), arguments)
        arguments = [self.value(each) for each in operands]
        if name in self._constants:
            return self.call(self._library.signature(self._constants[name]), arguments)
        return self._built_in(name, *arguments)

    def _foreign(self, function: Typed, arguments: Sequence[Typed]) -> Typed:
        listed = (
            f"ptr {self._address(each)}" if isinstance(each.type, Array) else f"i64 {each.value}" for each in arguments
        )
        return Typed(self.f.value(f"call i64 {function.value}({', '.join(listed)})"), INT)

    def _built_in(self, name: str, first: Typed, second: Typed | None = None) -> Typed:
        f = self.f
        match name:
            case "len":
                return Typed(self.length(first), INT)
            case "int":
                return Typed(f.value(f"freeze i64 {f.cast('fptosi', first.value, llvm_type(first.type), 'i64')}"), INT)
            case "math.sqrt":
                f.module.declare("double @llvm.sqrt.f64(double)")
                return Typed(f.value(f"call double @llvm.sqrt.f64(double {self.converted(first, FLOAT)})"), FLOAT)
            case "abs":
                return self._built_in("max", first, self.binary(ast.Sub(), _constant(0), first))
            case "min" | "max" if second:
                is_second = self._compare(ast.Lt() if name == "min" else ast.Gt(), second, first)
                sides = (f"{llvm_type(first.type)} {self.converted(each, first.type)}" for each in (second, first))
                return Typed(f.value(f"select i1 {is_second}, {', '.join(sides)}"), first.type)
        raise TypeError(f"a kernel cannot call `{name}`")
