"""Works out how far back `undo` goes, and who must agree to it."""

from __future__ import annotations

from collections.abc import Collection

from attrs import frozen

from gdl.diagnostics import UsageError
from gdl.interpreter.lowering.notices import Reveal
from gdl.interpreter.runtime.match import Match


@frozen
class Undo:
    """Taking back a person's last choice, and all that has come after it."""

    seat: int
    place: int  # of that choice among the match's entries
    passes_chance: bool
    passes_reveal: bool
    must_agree: tuple[int, ...]  # the other people, if it would be unfair to them without their leave

    @property
    def caution(self) -> str:
        """What the players should know that the undo cannot take back, in whole sentences. It may be empty."""
        chance = "That goes back past a roll or a draw, and the same will come again." if self.passes_chance else ""
        secrets = "Secrets have been seen since that choice." if self.passes_reveal else ""
        return f"{chance} {secrets}".strip()

    def told(self, name: str) -> str:
        """What the table says once it is done."""
        return f"{name}'s last choice is taken back. {self.caution}".strip()


def planned(match: Match, people: Collection[int], seat: int | None) -> Undo:
    """For that seat's last choice, or with None the last of any person's. Raises UsageError if there is none."""
    passes_chance = passes_reveal = passes_a_person = False
    for place in reversed(range(1, len(match.entries))):
        entry = match.entries[place]
        assert entry.move
        mover = entry.move.seat
        passes_chance |= mover is None
        passes_reveal |= Reveal() in entry.events
        if mover is not None and mover in people and seat in (None, mover):
            is_plain = not (passes_chance or passes_reveal or passes_a_person)
            others = () if is_plain else tuple(each for each in people if each != mover)
            return Undo(mover, place, passes_chance, passes_reveal, others)
        passes_a_person |= mover in people
    raise UsageError("There is no choice to take back.")
