"""Words names, nouns and numbers for a sentence. Plurals and articles come from the inflex library."""

import functools
from typing import Any

from gdl.model import Model
from gdl.source import Source, printable

_UNCHANGED = ("left", "in", "off", "out")  # a name that ends in one of these, such as "cards left", has no plural


def spoken(name: str) -> str:
    """Returns a name from a rule file, with spaces for its underscores."""
    return name.replace("_", " ")


def sentence(text: str) -> str:
    """Returns the text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def _noun(word: str) -> Any:
    from inflex import Noun  # its import takes over a tenth of a second, and many commands need no plural

    return Noun(word)


@functools.cache
def is_plural(noun: str) -> bool:
    """Returns whether a noun's last word is already a plural."""
    last = noun.rpartition(" ")[2]
    return last in ("dice", "men") or (
        last.endswith("s") and not last.endswith("ss") and singular(last) != last and bool(_noun(last).is_plural())
    )


@functools.cache
def plural(noun: str) -> str:
    """Returns the noun with its last word in the plural: 'red dice' for 'red die'."""
    start, space, last = noun.rpartition(" ")
    if is_plural(noun) or not last.isalpha() or last in _UNCHANGED:
        return noun
    return f"{start}{space}{_noun(last).plural()}"


@functools.cache
def singular(noun: str) -> str:
    start, space, last = noun.rpartition(" ")
    return f"{start}{space}{_noun(last).singular()}"


@functools.cache
def indefinite(noun: str) -> str:
    """Returns the noun after 'a' or 'an'. A plural, or a letter that stands for something, gets no article."""
    if len(noun) == 1 or is_plural(noun):
        return noun
    return f"{_noun(noun.split()[0]).indef_article()} {noun}"


def several(name: str) -> str:
    """Returns the plural of a name from a rule file: 'chance cards' for `Chance_card`."""
    return plural(spoken(name).lower())


def noun_for(number: int, noun: str) -> str:
    """Returns the noun as it follows that number: 'game' after 1, and 'games' after any other."""
    if number == 1:
        return noun
    return plural(noun)


def counted(number: int, noun: str) -> str:
    """Returns a number with its noun: '1 game', '2,000 games'."""
    return f"{number:,} {noun_for(number, noun)}"


def ordinal(number: int) -> str:
    """Returns a number as an ordinal: '1st', '12th', '23rd'."""
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def ordinals(count: int) -> list[str]:
    """The names of the first `count` places in turn order."""
    return [ordinal(place) for place in range(1, count + 1)]


def changed_settings(model: Model) -> list[str]:
    """Returns 'name = value' for each setting that is not at its default."""
    return [f"{name} = {each.value}" for name, each in model.settings.items() if each.value != each.default]


def settings_edited(model: Model, variant: Source) -> list[str]:
    """Return the names of the settings that a variant's file changes or replaces."""
    edits = {name: model.rules.entries[name].history for name in model.settings}
    return [name for name, history in edits.items() if any(edit.span.source is variant for edit in history)]


def settings_overruled(model: Model, variant: Source) -> list[str]:
    """Return the names of the settings that a variant changes, but which have been set to something else."""
    return [
        name for name in settings_edited(model, variant) if model.settings[name].value != model.settings[name].default
    ]


def heading(model: Model) -> str:
    """Returns the game's title, which names its variants, followed by the settings that were changed."""
    settings = changed_settings(model)
    return printable(f"{model.title} ({', '.join(settings)})" if settings else model.title)


def winners_line(winners: list[str]) -> str:
    return f"Winner: {', '.join(winners)}" if winners else "No winner"
