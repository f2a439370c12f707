"""The grammar that the rulebook's sentences need: phrases, possessives, and the agreement of verbs."""

from __future__ import annotations

import re

from attrs import frozen
from inflex import Verb

from ..display.wording import indefinite, is_plural, plural

_PARTICIPLES = ("ed", "ing", "ken", "kept", "won", "held", "off", "lost", "left")
_QUALITIES = ("free", "open", "empty", "full", "legal", "live", "spare", "safe", "available", "vacant", "adjacent")


@frozen
class Phrase:
    """Some words, and what a sentence must know in order to use them."""

    text: str
    is_plural: bool = False  # a verb agrees with it as with "they"
    is_loose: bool = False  # it would run on into words that follow it
    possessive: str = ""  # the possessive form, if it is not made with 's
    is_each: bool = False  # it stands for each of several, so what it has is plural

    @property
    def closed(self) -> str:
        return f"({self.text})" if self.is_loose else self.text

    @property
    def be(self) -> str:
        return "are" if self.is_plural else "is"

    def owning(self, noun: str) -> Phrase:
        """Returns the phrase for something that this owns: 'your hand', 'the hand of the player on your left'."""
        noun = plural(noun) if self.is_each else noun
        if self.possessive:
            text = f"{self.possessive} {noun}"
        elif self.is_loose or self.text.count(" ") > 2 or "'" in self.text or re.fullmatch("[a-z]+[0-9]+", self.text):
            text = f"the {noun} of {self.closed}"
        else:
            text = f"{self.text}' {noun}" if self.text.endswith("s") else f"{self.text}'s {noun}"
        return Phrase(text, is_plural(noun), is_each=self.is_each)


YOU = Phrase("you", is_plural=True, possessive="your")
THAT_PLAYER = Phrase("that player", possessive="their")


def so_many(number: int, noun: str) -> str:
    return indefinite(noun) if number == 1 else f"{number} {plural(noun)}"


def third_person(verb: str) -> str:
    """Returns a verb in the third person: 'draws' for 'draw'."""
    return verb if verb in ("may", "must", "can") else str(Verb(verb).singular())


def second_person(verb: str) -> str:
    """Returns a verb in the second person: 'draw' for 'draws'. Any other word is left as it is."""
    if verb.endswith("sses"):  # the library has "misse"
        return verb.removesuffix("es")
    return str(Verb(verb).plural()) if verb.isalpha() and verb.endswith("s") else verb


def is_quality(name: str) -> bool:
    """Whether a name such as `free` says what some things are like, and not what they are."""
    return name in _QUALITIES


def is_participle(name: str) -> bool:
    """Whether a name such as `kept` or `standing` wants a noun after it."""
    return name.endswith(_PARTICIPLES) and not name.endswith(
        ("seed", "speed", "token", "ring", "king", "wing", "thing")
    )
