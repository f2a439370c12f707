"""Emits words and values as events. Each value carries the seats that may read it, and is masked for the others."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import assert_never

from gdl.model.types import NUMBER, PLAYER, Type, item_type

from .builder import Builder
from .notices import Close, GroupKind, Literal, Open, Typed
from .ranges import Num, num
from .values import Atom, Prose, Stream, Value, packed

Part = str | tuple[Type, Value]  # a part of a message: plain words, or a value with its type


@contextlib.contextmanager
def group(b: Builder, kind: GroupKind, value: Num | int = 0) -> Iterator[None]:
    b.emit(Open())
    yield
    b.emit(Close(kind), value)


def show(b: Builder, type: Type, value: Value) -> None:
    match value:
        case Prose():
            value.emit()
        case Stream():
            with group(b, GroupKind.LIST):
                value.walk(lambda each: show(b, item_type(type), each))
        case Atom():
            b.emit(Typed(type), packed(type, value))
        case _:
            assert_never(value)


def message(b: Builder, parts: Sequence[Part], audience: Num | None = None, seen: Num | None = None) -> None:
    """Emit a line of the story that gdl words itself.

    The seats in `audience` hear the line, and those in `seen` can read its values. Both default to everyone.
    """
    with group(b, GroupKind.SAY, b.everyone if audience is None else audience):
        emit_parts(b, parts, num(b.everyone) if seen is None else seen)


def secret_choice(b: Builder, seat: Num) -> None:
    """Tell everyone that a seat has chosen in secret. The line is marked, so a table can hide it from the chooser."""
    with group(b, GroupKind.SAY, b.everyone):
        emit_parts(b, [(PLAYER, Atom(seat))], num(b.everyone))
        with group(b, GroupKind.SECRET_CHOICE, seat):
            b.emit(Literal(" makes a secret choice."))


def glimpse(b: Builder, number: int, copy: Num, type: Type, contents: Value, audience: Num) -> None:
    """Emit what a component holds at a moment when play does not pause, so that a table can still show it."""
    with group(b, GroupKind.GLIMPSE, audience):
        b.emit(Typed(NUMBER), number)
        b.emit(Typed(NUMBER), copy)
        show(b, type, contents)


def emit_parts(b: Builder, parts: Sequence[Part], seen: Num) -> None:
    for part in parts:
        if isinstance(part, str):
            b.emit(Literal(part))
        else:
            with group(b, GroupKind.HOLE, seen):
                show(b, *part)
