"""Turns a file's bytes into text, and says when the encoding had to be guessed."""

from __future__ import annotations

import codecs
import re
import unicodedata

from ..source import Doubt, Source

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WESTERN = "cp1252"
_CODE_PAGES = {  # what editors and spreadsheets save in when they are not asked for Unicode
    _WESTERN: "Windows-1252 (Western)",
    "cp1250": "Windows-1250 (Central European)",
    "cp1251": "Windows-1251 (Cyrillic)",
    "cp1253": "Windows-1253 (Greek)",
    "cp1254": "Windows-1254 (Turkish)",
    "cp1255": "Windows-1255 (Hebrew)",
    "cp1256": "Windows-1256 (Arabic)",
    "cp1257": "Windows-1257 (Baltic)",
    "cp874": "Windows-874 (Thai)",
    "cp932": "Shift-JIS (Japanese)",
    "cp949": "Windows-949 (Korean)",
    "gb18030": "GB 18030 (Chinese)",
    "big5hkscs": "Big5 (Chinese)",
    "mac-roman": "Mac Roman",
    "cp850": "DOS 850 (Western)",
    "koi8-r": "KOI8-R (Cyrillic)",
}
_SAMPLE = 20_000  # bytes that a guess is made from
_BETWEEN_LETTERS = "’‘´–—…·•×°«»\u00a0\u00ad"  # the signs that Western text has in the middle of a word
_SELDOM_WESTERN = "ðþýšžŸÐÞÝŠŽ"  # more often Turkish, Baltic or Mac letters that have been misread
_MANY_WORDS = 20
_CURE = 'Save the file as UTF-8 ("CSV UTF-8" in Excel), which needs no guess.'


def decode(name: str, data: bytes) -> Source:
    """A file however an editor saved it. Raises ValueError, with the cause, if it is not text."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"%PDF")):
        raise ValueError("it is a word processor's or spreadsheet's own format; save it as plain text or CSV")
    if encoding := _unicode_encoding(data):
        return Source(name, _text(data, encoding))
    encoding, rival = _code_page(data)
    _refuse_mixture(data, encoding)
    text = _text(data, encoding)
    if encoding == _WESTERN and not rival:
        return Source(name, text)
    return Source(name, text, _doubt(text, encoding, rival))


def encoding_of(data: bytes) -> str:
    """The one that `decode` reads them in."""
    return _unicode_encoding(data) or _code_page(data)[0]


def _text(data: bytes, encoding: str) -> str:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise ValueError(f"it is not readable as {encoding} text; save it as UTF-8") from None
    if "\x00" in text:
        raise ValueError("it is not a text file")
    text = text.replace("\ufeff", "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text.removesuffix("\x1a"))


def _unicode_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if data.count(0) * 8 > len(data):
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    for encoding in ("utf-16-le", "utf-16-be"):  # in other scripts than Latin, few bytes are zero
        if b"\x00" in data and "\n" in (_reading(data, encoding) or ""):
            return encoding
    return None if _reading(data, "utf-8") is None else "utf-8"


def _reading(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        return None


def _code_page(data: bytes) -> tuple[str, str | None]:
    """The code page to read in, and another that may be the right one.

    A detector is often wrong about a few words. So Windows-1252, which is the commonest, is given up only where it
    makes nonsense of the text and the detector's choice does not, or where the detector has many words to go by.
    """
    import chardet

    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE]
    possible = [each for each in _CODE_PAGES if _reading(data, each) is not None]
    found = chardet.detect_all(sample, ignore_threshold=True, include_encodings=possible, compat_names=False)
    confidence = dict.fromkeys(possible, 0.0)
    confidence |= {codecs.lookup(each["encoding"]).name: each["confidence"] for each in found if each["encoding"]}
    readings = {each: sample.decode(each, "ignore") for each in sorted(possible, key=lambda each: -confidence[each])}
    nonsense = {each: _nonsense(text) for each, text in readings.items()}
    sensible = [each for each in readings if nonsense[each] <= min(nonsense.values()) + 0.1]
    best = sensible[0]
    if _WESTERN not in readings or (confidence[best] and nonsense[_WESTERN] >= nonsense[best] + 0.25):
        return best, None
    western = readings[_WESTERN]
    differing = set(western.split()) - set(readings[best].split())
    if len(differing) >= _MANY_WORDS and confidence[best] > 1.1 * confidence[_WESTERN]:
        return best, None
    rivals = (each for each in sensible if readings[each] != western)
    return _WESTERN, next(rivals, None) if differing or set(western) & set(_SELDOM_WESTERN) else None


def _nonsense(text: str) -> float:
    """Of the words that are not plain ASCII, the share that no language would have."""
    words = [word for word in re.findall(r"[A-Za-z\x80-\U0010ffff]+", text) if not word.isascii()]
    return sum(map(_is_nonsense, words)) / max(1, len(words))


def _is_nonsense(word: str) -> bool:
    if re.search(r"[À-ÖØ-öø-ÿ]{4}|[\x80-\x9f\u2500-\u259f\ue000-\uf8ff]", word):
        return True
    for before, char, after in zip(f" {word}", word, f"{word[1:]} ", strict=False):
        if not before.isalpha() or (before + char).isascii():
            continue
        if char.isalpha() and ((before.islower() and char.isupper()) or _is_latin(before) != _is_latin(char)):
            return True
        if not char.isalpha() and after.isalpha() and _is_latin(before) and char not in _BETWEEN_LETTERS:
            return True
    return False


def _is_latin(letter: str) -> bool:
    return letter < "\u0370"


def _refuse_mixture(data: bytes, encoding: str) -> None:
    """Some bytes of a code page are UTF-8 by accident, as `ß“` is, so only likely UTF-8 counts."""
    runs = likely = 0
    for run in re.finditer(rb"[\x80-\xff]+", data):
        text = _reading(run[0], "utf-8") or ""
        runs += 1
        likely += len(text) > 2 or bool(re.fullmatch("[\xa0-\u017f\u2000-\u2bff\U0001f000-\U0001faff]+", text))
    if likely and (encoding == _WESTERN or likely * 10 >= runs):
        mended = data.decode("utf-8", "replace")
        line = mended.count("\n", 0, mended.index("\ufffd")) + 1
        raise ValueError(f"it mixes UTF-8 with another encoding, first on line {line}; save it as UTF-8")


def _doubt(text: str, encoding: str, rival: str | None) -> Doubt:
    """Points at a word by which the reader can tell whether the guess is right."""
    message = f"this file is not UTF-8, so its encoding is a guess: {_CODE_PAGES[encoding]}"
    telling = {char for char in set(text) if not char.isascii()}
    if rival:
        telling = {char for char in telling if _misread(char, rival) != char} or telling
    at = min(map(text.index, telling), default=0)
    start = at - len(re.split(r"\W", text[max(0, at - 20) : at])[-1])
    end = at + 1 + len(re.split(r"\W", text[at + 1 : at + 20])[0])
    if rival:
        message += f". In {_CODE_PAGES[rival]}, `{text[start:end]}` would be `{_misread(text[start:end], rival)}`"
    return Doubt(message, _CURE, start, end)


def _misread(western: str, encoding: str) -> str:
    return western.encode(_WESTERN, "replace").decode(encoding, "replace")
