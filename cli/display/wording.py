"""Names and numbers, as a sentence has them. `rulebook/english.py` knows more, but is too slow to load for a table."""

from gdl.model import Model
from gdl.source import Source, printable

_PLURALS = {"man": "men", "woman": "women", "die": "dice", "mouse": "mice", "goose": "geese", "wolf": "wolves"}
_PLURALS |= {"person": "people", "child": "children", "thief": "thieves", "sheep": "sheep", "fish": "fish"}


def spoken(name: str) -> str:
    """A name from a rule file, with spaces for its underscores."""
    return name.replace("_", " ")


def sentence(text: str) -> str:
    """The text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def one(noun: str) -> str:
    """'a card', 'an ace'; a letter that stands for something is left as it is."""
    if len(noun) == 1:
        return noun
    article = "an" if noun[0].lower() in "aeiou" else "a"
    return f"{article} {noun}"


def several(name: str) -> str:
    """The plural of a kind or a sort of piece."""
    return _plural(spoken(name).lower())


def _plural(noun: str) -> str:
    *others, last = noun.split(" ")
    if last in _PLURALS:
        return " ".join([*others, _PLURALS[last]])
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


def noun_for(number: int, noun: str) -> str:
    """The noun as it follows that number: 'game' after 1, and 'games' after any other."""
    if number == 1:
        return noun
    return _plural(noun)


def counted(number: int, noun: str) -> str:
    """'1 game', '2,000 games'."""
    return f"{number:,} {noun_for(number, noun)}"


def ordinal(number: int) -> str:
    """'1st', '12th', '23rd'."""
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def ordinals(count: int) -> list[str]:
    """The names of the first `count` places in turn order."""
    return [ordinal(place) for place in range(1, count + 1)]


def changed_settings(model: Model) -> list[str]:
    """'name = value', for each setting that is not at its default."""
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
    """The title, which names the variants, and the settings that were changed."""
    settings = changed_settings(model)
    return printable(f"{model.title} ({', '.join(settings)})" if settings else model.title)


def winners_line(winners: list[str]) -> str:
    return f"Winner: {', '.join(winners)}" if winners else "No winner"
