"""What lowering tells the rest of the interpreter about the program that it wrote."""

from __future__ import annotations

from attrs import frozen

from gdl import model as m
from gdl.source import Span
from gdl.things import Type


@frozen
class Chance:
    """A chance node. With a `question`, people at the table answer it instead."""

    type: Type
    span: Span
    name: str
    question: str = ""


@frozen
class Decision:
    span: Span
    actions: tuple[m.Action, ...]
    secret: bool  # the answer is not for other eyes
    reads_secrets: bool  # nor is what is on offer
    in_secret_branch: bool
    sealed: bool
    widths: tuple[int, ...]  # how many words each action's options have


@frozen
class Landmark:
    """Something that can happen in play, for reports of what did: an `action`, `branch`, `win` or `sometimes`."""

    kind: str
    name: str
    span: Span
