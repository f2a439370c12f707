"""Asks a person for the texts of a `write on` line, one after another."""

from __future__ import annotations

from attrs import Factory, define

from gdl.interpreter.runtime import writing
from gdl.interpreter.runtime.state import Option, State

from ..display.wording import spoken


@define
class Form:
    option: Option
    blank: writing.Blank
    texts: list[str] = Factory(list)

    @classmethod
    def due(cls, state: State, seat: int) -> Form | None:
        """If the seat's choice is at a `write on` line."""
        options = state.options(seat)
        blank = writing.blank_of(state, options[0]) if options else None
        return cls(options[0], blank) if blank else None

    @property
    def is_done(self) -> bool:
        """Nothing for the first text keeps the whole card."""
        return len(self.texts) == len(self.blank.fields) or self.texts == [""]

    @property
    def question(self) -> str:
        place = len(self.texts)
        keep = "these words" if self.texts else "the card"
        name, printed = spoken(self.blank.fields[place]), self.blank.printed[place]
        return f'Type your own "{name}" in place of "{printed}". Enter keeps {keep}.'

    def add(self, text: str) -> None:
        """Raises UsageError if it is too long."""
        writing.check_length(text)
        self.texts.append(text)
