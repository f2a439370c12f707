"""Names and numbers, as a sentence has them."""

_PLURALS = {"man": "men", "woman": "women", "die": "dice", "mouse": "mice", "goose": "geese", "wolf": "wolves"}
_PLURALS |= {"person": "people", "child": "children", "thief": "thieves", "sheep": "sheep", "fish": "fish"}


def spoken(name: str) -> str:
    return name.replace("_", " ")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def one(noun: str) -> str:
    """'a card', 'an ace'; a letter that stands for something is left as it is."""
    return noun if len(noun) == 1 else f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"


def several(name: str) -> str:
    """The plural of a kind or a sort of piece."""
    noun = spoken(name).lower()
    *others, last = noun.split(" ")
    if last in _PLURALS:
        return " ".join([*others, _PLURALS[last]])
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "ch", "sh")) else f"{noun}s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
