"""Finds a piece by its name, as in `Card["Village"]`."""

from __future__ import annotations

import contextlib
import re

from attrs import evolve, frozen

from .. import model as m
from ..constants import piece_name
from ..diagnostics import RulesError, error, listed, suggest
from ..loading.ruleset import Entry
from ..model.builtin import Constant
from ..model.types import NONE, NUMBER, TEXT, TRUTH, List, Piece, Square, Type, Word
from ..source import Span
from ..syntax import tree as t
from . import names, pieces
from .context import Context, Scope


@frozen
class _Names:
    whole: list[str]  # for each code
    short: list[str]  # its first text part, if it has one


def is_meant(scope: Scope, formula: t.Index) -> bool:
    subject = formula.subject
    if not isinstance(subject, t.Name) or subject.text in scope.names or len(formula.keys) > 1:
        return False
    return isinstance(formula.keys[0], t.Text) and isinstance(scope.context.rules.declaration(subject.text), t.Piece)


def find(scope: Scope, formula: t.Index) -> m.Expr:
    """Finds a piece by name among the declaration's own pieces, and then among those that are `of` it."""
    context, subject, key = scope.context, formula.subject, formula.keys[0]
    assert isinstance(subject, t.Name) and isinstance(key, t.Text)
    if not all(isinstance(part, str) for part in key.parts):
        hint = f"To find one in play, write `the x in {subject.text} where ...`."
        raise error("a piece's name is looked up before play, so it cannot have braces", key.span, hint)
    entry = context.entry(subject.text)
    assert entry
    names.note_use(scope, subject, entry)
    own, first = pieces.member(context, entry, subject.span)
    assert isinstance(first.type, Piece)
    sort = first.type.sort
    known = _known(context, sort, key.span)
    context.budget.spend(sort.count // 8, key.span)
    own_codes = range(first.value, first.value + own.count)
    all_codes = range(sort.count) if own.name == sort.name else own_codes
    for codes in (own_codes, all_codes, range(sort.count, len(known.whole))):  # the last have marks
        found = _matches(key.plain, known, codes)
        if len(found) == 1:
            context.named_pieces.add((sort, found[0]))
            return evolve(first, span=formula.span, value=found[0])
        if found:
            wholes = list(dict.fromkeys(f'"{known.whole[code][:60]}"' for code in found))
            hint = f"Give the whole name: {listed(wholes[:3], 'or')}."
            if len(wholes) == 1:
                hint = f"Tell them apart with `called`, or write `the x in {subject.text} where ...`."
            raise error(f"{len(found)} different pieces are called `{key.plain}`", key.span, hint)
    choices = list(dict.fromkeys(known.short[code] or known.whole[code] for code in all_codes))
    samples = listed((f"`{name[:40]}`" for name in choices[:3] if name), "or")
    hint = suggest(key.plain, filter(None, choices), f"Give a name such as {samples}." if any(choices) else "")
    raise error(f"no {subject.text} is called `{key.plain}`", key.span, hint)


def _known(context: Context, sort: m.Sort, use: Span) -> _Names:
    return context.once(f"names of {sort.name}", (), use, lambda: _names(context, sort))


def identifier(name: str) -> str:
    """Returns a piece's name as a name of the language: `Toll_Road` for "Toll Road"."""
    return "_".join(re.findall(r"\w+", re.sub("['’]", "", name)))


def identifiers(context: Context, sort: m.Sort, use: Span) -> list[str]:
    known = _known(context, sort, use)
    return [identifier(known.short[code] or known.whole[code]) for code in range(sort.count)]


def spelled_like(context: Context, sort: m.Sort, name: str, use: Span) -> tuple[int, ...]:
    """Returns the pieces whose name is this one, apart from letter case, spaces and punctuation."""
    wanted = _folded(name)
    return tuple(code for code, each in enumerate(identifiers(context, sort, use)) if _folded(each) == wanted)


def spelling_of(context: Context, entry: Entry, name: t.Name) -> str:
    """Returns how to name the piece of this declaration that a bare name seems to mean, or "" if there is none."""
    with contextlib.suppress(RulesError):
        sort = pieces.sort(context, entry, name.span)
        known = _known(context, sort, name.span)
        for code in spelled_like(context, sort, name.text, name.span):
            return known.short[code] or known.whole[code]
    return ""


def _matches(wanted: str, known: _Names, codes: range) -> list[int]:
    """Returns the codes that match a name.

    An exact match beats another letter case, and a whole name beats a first part.
    """
    for form in (str, _folded):
        name = form(wanted)
        for spellings in (known.whole, known.short):
            if found := [code for code in codes if spellings[code] and form(spellings[code]) == name]:
                return found
    return []


def _folded(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").replace("’", "'").split())


def _names(context: Context, sort: m.Sort) -> _Names:
    whole, short = [], []
    for code in range(sort.codes if sort.marks else sort.count):
        member, own_code = sort.member(code)
        texts = (member.trait(own_code, at) for at, trait in enumerate(member.traits) if trait.type is TEXT)
        short.append(str(next(texts, "")) if code < sort.count else "")
        whole.append(_spelled(context, piece_name(sort, code)))
    return _Names(whole, short)


def _spelled(context: Context, name: Constant) -> str:
    """Spells out a piece's name. Returns "" if the name is not known before play, as when it has a player in it."""
    words = [part if isinstance(part, str) else _word(context, *part) for part in name]
    return "" if None in words else "".join(filter(None, words))


def _word(context: Context, type: Type, value: Constant) -> str | None:
    if value == NONE:
        return "none"
    match type:
        case Word():
            return context.vocabulary.words[int(value)].replace("_", " ")
        case Square(board) if not board.per_player:
            return board.topology.name(value)
        case List(Word() as tag):
            return listed(str(_word(context, tag, each)) for each in value)
    if type is TRUTH:
        return str(bool(value)).lower()
    return str(value) if type is NUMBER else None
