"""Plurals, articles and agreement. The library is loaded with the first word that needs it."""

from __future__ import annotations

import functools
import re

from attrs import frozen

_PARTICIPLES = ("ed", "ing", "ken", "kept", "won", "held", "off", "lost", "left")
_QUALITIES = ("free", "open", "empty", "full", "legal", "live", "spare", "safe", "available", "vacant", "adjacent")


@frozen
class Phrase:
    """Some words, and what a sentence must know in order to use them."""

    text: str
    is_plural: bool = False  # a verb agrees with it as with "they"
    is_loose: bool = False  # it would run on into words that follow it
    possessive: str = ""  # if it is not made with 's
    is_each: bool = False  # it stands for each of several, so what it has is plural

    @property
    def closed(self) -> str:
        return f"({self.text})" if self.is_loose else self.text

    @property
    def be(self) -> str:
        return "are" if self.is_plural else "is"

    def owning(self, noun: str) -> Phrase:
        """'your hand', "the rival's hand", 'the hand of the player on your left'."""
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


@functools.cache
def is_plural(noun: str) -> bool:
    from inflex import Noun

    last = noun.rpartition(" ")[2]
    return last in ("dice", "men") or (
        last.endswith("s") and not last.endswith("ss") and singular(last) != last and bool(Noun(last).is_plural())
    )


@functools.cache
def plural(noun: str) -> str:
    from inflex import Noun

    start, space, last = noun.rpartition(" ")
    return (
        noun
        if is_plural(noun) or not last.isalpha() or last in ("left", "in", "off", "out")
        else f"{start}{space}{Noun(last).plural()}"
    )


@functools.cache
def singular(noun: str) -> str:
    from inflex import Noun

    start, space, last = noun.rpartition(" ")
    return f"{start}{space}{Noun(last).singular()}"


@functools.cache
def indefinite(noun: str) -> str:
    """'a card', 'an hour'. A plural, or a letter that stands for something, has no article."""
    from inflex import Noun

    if len(noun) == 1 or is_plural(noun):
        return noun
    return f"{Noun(noun.split()[0]).indef_article()} {noun}"


def so_many(number: int, noun: str) -> str:
    return indefinite(noun) if number == 1 else f"{number} {plural(noun)}"


def third_person(verb: str) -> str:
    """'draws', for 'draw'."""
    from inflex import Verb

    return verb if verb in ("may", "must", "can") else str(Verb(verb).singular())


def second_person(verb: str) -> str:
    """'draw', for 'draws'. Any other word is left as it is."""
    from inflex import Verb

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
