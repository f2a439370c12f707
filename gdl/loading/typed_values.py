"""Reads numbers, truths and lists of words as people and spreadsheets type them."""

from __future__ import annotations

import re
import unicodedata

from attrs import frozen

_TRUE = {"true", "yes", "y", "t", "x", "1", "✓", "✔", "☑", "✅"}
_FALSE = {"false", "no", "n", "f", "", "0", "-", "–", "—", "☐"}
# True and false as spreadsheets in other languages write them, and the yes and no of those languages.
_TRUE |= {"wahr", "vrai", "verdadero", "vero", "verdadeiro", "waar", "prawda", "истина", "ja", "oui", "sí", "sì", "sim"}
_FALSE |= {"falsch", "faux", "falso", "onwaar", "fałsz", "ложь", "nein", "non", "não", "nee"}
_MINUS = str.maketrans(dict.fromkeys("−–—‐‑‒", "-") | {"’": "'"})
_LONGEST = 40  # characters
_NOTHING = re.compile(r"none|n/?a|nil|[-−–—‐‑‒]+")
_BETWEEN_WORDS = re.compile(r"[,;/|&+\n、，；·•]| [-–—] ")


@frozen
class Amount:
    """A number with a word or a sign beside it, such as `2 Silver`, `3★` or `Level 2`."""

    number: str
    unit: str

    def has_unit_of(self, other: Amount) -> bool:
        """Returns whether the two units are the same, apart from letter case and the ending of a plural."""
        one, many = sorted((self.unit.casefold(), other.unit.casefold()), key=len)
        return many in (*(one + ending for ending in ("", "s", "es", "e", "n", "en")), one.removesuffix("y") + "ies")


def amount(text: str) -> Amount | None:
    """Splits a text into a number and its unit. Returns None if it has no unit, or is one like `3k` or `2x`."""
    if len(text) > _LONGEST or re.fullmatch(r"(?i).*\d[kmx]", text):
        return None
    number = r"(?P<number>[-+−–]?\d(?:[\d.,' ]*\d)?)"
    found = re.fullmatch(rf"{number} ?(?P<unit>\D+?)\.?", text) or re.fullmatch(rf"(?P<unit>\D+?):? {number}", text)
    if found and all(re.fullmatch("L.|M.|So|Zs", unicodedata.category(char)) for char in found["unit"]):
        return Amount(found["number"], found["unit"])
    return None


def is_nothing(text: str) -> bool:
    """Returns whether a text says that there is no value, as `none`, `n/a` and a dash do."""
    return bool(_NOTHING.fullmatch(text.casefold()))


def phrases(text: str) -> list[str]:
    """Splits a list such as `Beast, Tool` or `Beast / Tool` at its marks."""
    return [each.strip() for each in _BETWEEN_WORDS.split(text) if each.strip()]


def truth(text: str) -> bool | None:
    """Reads a text as true or false, or returns None. A blank is an unticked box, and so is false."""
    word = text.casefold().removesuffix("\ufe0f")
    return word in _TRUE if word in _TRUE | _FALSE else None


def numbers(text: str, thousands: str | None) -> list[int]:
    """Returns the whole numbers that the text can mean.

    `1,000` is one in Germany and a thousand in Britain. `thousands` is the mark that this file is known to have
    between thousands, if any. With another mark, `1,000` has two meanings, and `1,500` none that is safe.
    """
    if re.fullmatch(r"[-+]?\d([.,]\d{1,15})?[eE]\+?\d\d?", text):
        value = float(text.replace(",", "."))
        return [int(value)] if value.is_integer() else []
    if len(text) > _LONGEST or re.search(r"[^\W\d]", text):  # which also keeps `2²` from becoming 22
        return []
    text = unicodedata.normalize("NFKC", text).translate(_MINUS)
    text = "".join("$" if unicodedata.category(char) == "Sc" else char for char in text).removeprefix("'")
    if brackets := re.fullmatch(r"(\$? ?)\((.*)\)", text):  # an accountant's minus
        text = f"-{brackets[1]}{brackets[2]}" if "$" in text else ""
    found = re.fullmatch(r"(?:\$ ?)?([-+]?) ?(?:\$ ?)?(\d(?:[\d.,' ]*\d)?) ?[$%]?", text)
    if not found:
        return []
    sign = -1 if found[1] == "-" else 1
    return [sign * each for each in _unsigned(found[2], thousands)]


def copies(text: str, thousands: str | None) -> int | None:
    """Reads a card's number of copies, which may be written `x3`, `3x` or `3 cards`.

    Returns None if it is no such number.
    """
    found = numbers(re.sub(r"(?i)^[x×] ?| ?([x×]|cop(y|ies)|cards?)$", "", text, count=1), thousands)
    return found[0] if len(found) == 1 and found[0] >= 0 else None


def is_ambiguous(text: str) -> bool:
    """Returns whether a number has one mark, which could stand before either thousands or decimals."""
    return bool(re.fullmatch(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*", text))


def _unsigned(digits: str, thousands: str | None) -> list[int]:
    if is_ambiguous(digits):
        whole, mark, rest = digits[:-4], digits[-4], digits[-3:]
        if mark == thousands:
            return [int(whole + rest)]
        return [] if int(rest) else [int(whole), int(whole + rest)]
    if plain := re.fullmatch(r"(\d+)(?:[.,]0+)?", digits):
        return [int(plain[1])]
    if grouped := re.fullmatch(r"([1-9]\d{0,2}([.,' ])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,]0+)?", digits):
        return [int(grouped[1].replace(grouped[2], ""))]
    return []
