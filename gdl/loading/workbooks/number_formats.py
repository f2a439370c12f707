"""Applies the common Excel number formats, in English. The library gives only a format's code.

This is not all of Excel, and is not meant to be. A number whose format is not understood is given as a plain number.
"""

from __future__ import annotations

import datetime
import itertools
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

_LONGEST = 255  # characters in a format, as in Excel
_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|general|am/pm|y+|m+|d+|h+|s+|[0#?][0#?,.]*(?:e[-+]0+)?|\.[0#?]+|.', re.IGNORECASE
)
_BY_LOCALE = {"mm-dd-yy": "yyyy-mm-dd", "m/d/yy h:mm": "yyyy-mm-dd hh:mm"}  # Excel shows these as the computer is set
_FRACTIONS = {"# ?/?": 9, "# ??/??": 99}  # Excel's two standard formats, each with its largest denominator
_SCIENTIFIC = "0.00E+00"  # Excel's standard format
Moment = datetime.date | datetime.time | datetime.timedelta


def shown(value: float | Moment, code: str | None) -> str:
    code = code if code and len(code) <= _LONGEST else "General"
    sections: list[list[str]] = [[]]  # for numbers above, below and at zero
    for token in _TOKEN.findall(_BY_LOCALE.get(code, code)):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if not isinstance(value, int | float):
        return _moment(value, sections[0]) if code != "General" else str(value)
    if code in _FRACTIONS:
        return ("-" if value < 0 else "") + _fraction(abs(value), _FRACTIONS[code])
    if code == _SCIENTIFIC:
        return f"{value:.2E}"
    if not all(map(_is_understood, sections)):
        return _general(value)
    if value < 0 and len(sections) > 1:
        return _number(-value, sections[1])
    if value == 0 and len(sections) > 2:
        return _number(value, sections[2])
    return ("-" if value < 0 else "") + _number(abs(value), sections[0])


def _is_understood(section: list[str]) -> bool:
    """Returns whether a section has at most one run of digits, and no condition, fraction or exponent."""
    patterns = _digit_patterns(section)
    has_condition = any(re.match(r"\[[<>=]", token) for token in section)
    return len(patterns) <= 1 and not (has_condition or "/" in section or "e" in "".join(patterns).lower())


def _digit_patterns(tokens: list[str]) -> list[str]:
    return [token for token in tokens if re.match(r"\.?[0#?]", token)]


def _general(value: float) -> str:
    return f"{value:.15g}"


def _literal(token: str) -> str:
    if token.startswith("["):  # a currency, or else a color or a language
        return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    if token[0] in "_*":  # padding
        return ""
    return token.removeprefix("\\").strip('"')


def _number(value: float, tokens: list[str]) -> str:
    value *= 100 if "%" in tokens else 1
    patterns = _digit_patterns(tokens)
    words = []
    for token in tokens:
        if token in patterns:
            words.append(_digits(value, token))
        else:
            words.append(_general(value) if token.lower() in ("general", "@") else _literal(token))
    return "".join(words)


def _fraction(value: float, largest_denominator: int) -> str:
    whole, rest = divmod(Fraction(value).limit_denominator(largest_denominator), 1)
    return " ".join(str(part) for part in (whole, rest) if part) or "0"


def _digits(value: float, pattern: str) -> str:
    scaled = pattern.rstrip(",")  # each comma at the end divides by a thousand
    before, point, after = scaled.partition(".")
    exact = Decimal(_general(value)).scaleb(3 * (len(scaled) - len(pattern)))
    rounded = exact.quantize(Decimal(1).scaleb(-len(after)), ROUND_HALF_UP, Context(prec=1000))
    whole, _, decimals = format(rounded, ",f" if "," in before else "f").partition(".")
    return whole.lstrip("0").zfill(before.count("0")) + point + decimals.rstrip("0").ljust(after.count("0"), "0")


def _moment(value: Moment, tokens: list[str]) -> str:
    midnight = datetime.datetime(1899, 12, 30)
    if isinstance(value, datetime.timedelta):
        moment = midnight + value
    elif isinstance(value, datetime.time):
        moment = datetime.datetime.combine(midnight, value)
    else:
        moment = datetime.datetime.fromisoformat(value.isoformat())
    codes = [token.lower() for token in tokens]
    hour = (moment.hour % 12 or 12) if "am/pm" in codes else moment.hour
    seconds = int((moment - midnight).total_seconds())
    numbers = {"d": moment.day, "m": moment.month, "h": hour, "s": moment.second}
    elapsed = {"h": seconds // 3600, "m": seconds // 60, "s": seconds}
    names = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p"}
    words, in_a_time = [], _places_in_a_time(codes)
    for at, code in enumerate(codes):
        if code in names:
            words.append(moment.strftime(names[code]))
        elif code[0] in numbers:
            is_minutes = code[0] == "m" and at in in_a_time
            words.append(str(moment.minute if is_minutes else numbers[code[0]]).zfill(len(code)))
        elif re.fullmatch(r"\[(h+|m+|s+)\]", code):
            words.append(str(elapsed[code[1]]).zfill(len(code) - 2))
        else:
            words.append(_literal(tokens[at]))
    return "".join(words)


def _places_in_a_time(codes: list[str]) -> set[int]:
    """Returns the indexes of the codes after hours or before seconds, where an `m` means minutes and not the month."""
    units = [(at, unit[1]) for at, code in enumerate(codes) if (unit := re.fullmatch(r"\[?([ymdhs])+\]?", code))]
    pairs = list(itertools.pairwise(units))
    return {at for (_, unit), (at, _) in pairs if unit == "h"} | {at for (at, _), (_, unit) in pairs if unit == "s"}
