"""Finds what some watched formulas always did, and writes each such fact as a formula."""

from __future__ import annotations

import enum
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import numpy.typing as npt
from attrs import frozen

from gdl.model.types import NONE, NUMBER, PLAYER, TRUTH, Type, Word

from ...runtime.compiled import CompiledGame
from ...runtime.spelling import Speller
from .probes import Probe, Series
from .terms import ALWAYS, PLAY, WON, Moment, Role, Term

Values = npt.NDArray[np.int64]

_FEWEST_SAMPLES = 8  # of a moment, for anything to be said of it
_RARE = 0.01  # a bound that is reached less often than this is probably not the real one
_MOST_LISTED = 24  # values that a part of an action can have
_MOST_ADDED = 3  # terms in a sum that is conserved


class Topic(enum.Enum):
    CONSERVED = "conserved"
    RANGE = "in_range"
    FIT = "fits"
    CHANGE = "effects"  # what a step changes, and what it leaves alone
    CASES = "by_cases"  # how one part depends on another
    RESULT = "leaves"  # what is so when it is done


@frozen
class Fact:
    moment: Moment
    topic: Topic
    text: str
    subjects: tuple[str, ...]
    unless: tuple[str, ...] = ()  # conditions under which it need not hold

    @property
    def formula(self) -> str:
        return f"{' or '.join(self.unless)} or ({self.text})" if self.unless else self.text


@frozen(eq=False)
class Column:
    term: Term
    type: Type
    now: Values
    earlier: Values | None

    @property
    def is_number(self) -> bool:
        return self.type is NUMBER and NONE not in self.now

    @property
    def is_constant(self) -> bool:
        return bool((self.now == self.now[0]).all())


def probes_for(terms: Mapping[Moment, Sequence[Term]]) -> list[Probe]:
    probes = []
    for moment, listed in terms.items():
        for term in listed:
            probes.append(Probe(moment, term.watched, term.role is Role.RULE))
            if term.role in (Role.HELD, Role.RULE) and moment not in (ALWAYS, PLAY):
                probes.append(Probe(moment, f"earlier({term.watched})", term.role is Role.RULE))
    return list(dict.fromkeys(probes))


class Observations:
    """The values of the terms, from games with one or more numbers of players."""

    def __init__(
        self, terms: Mapping[Moment, Sequence[Term]], runs: Sequence[tuple[CompiledGame, Mapping[Probe, Series]]]
    ) -> None:
        self._speller = Speller(runs[0][0])
        self._players = [game.players for game, _ in runs]
        self._by_run = [
            {moment: _columns(moment, listed, seen) for moment, listed in terms.items()} for _, seen in runs
        ]
        self._columns = {moment: _joined([run[moment] for run in self._by_run]) for moment in terms}
        self._usual = {each.term.text: each for each in self._columns[ALWAYS]}

    def facts(self) -> Iterator[Fact]:
        yield from self._conserved()
        for moment, columns in self._columns.items():
            if not columns or len(columns[0].now) < _FEWEST_SAMPLES:
                continue
            found = list(self._at(moment, _without_twins_of_me(columns)))
            yield from (*found, *self._by_cases(moment, columns))
            if won := next((each for each in columns if each.term.text == WON), None):
                yield from self._of_winners(columns, won.now == 1, {each.text for each in found})

    def _of_winners(self, columns: list[Column], has_won: npt.NDArray[np.bool_], known: set[str]) -> Iterator[Fact]:
        if has_won.sum() >= _FEWEST_SAMPLES:
            theirs = [
                Column(each.term, each.type, each.now[has_won], None)
                for each in columns
                if each.term.subject != "winners"
            ]
            for fact in self._at(PLAY, theirs):
                if fact.text not in known:
                    yield Fact(PLAY, fact.topic, fact.text, (*fact.subjects, "winners"), ("me is not in winners",))

    def _at(self, moment: Moment, columns: list[Column]) -> Iterator[Fact]:
        for column in columns:
            subjects = (column.term.subject,)
            if moment is ALWAYS:
                topic = Topic.RANGE if column.type is NUMBER else Topic.FIT
            else:
                topic = Topic.RESULT
                yield from (Fact(moment, Topic.CHANGE, text, subjects) for text in _changes(column, columns))
            is_restated = moment is ALWAYS and column.term.role is Role.RULE and column.is_constant
            if column.term.role is not Role.TOTAL and not is_restated:
                usual = None if moment is ALWAYS else self._usual.get(column.term.text)
                texts = self._values(column, usual, is_part=column.term.text in moment.parts)
                yield from (Fact(moment, topic, text, subjects) for text in texts)
        if moment is not ALWAYS:
            yield from (
                Fact(moment, Topic.RESULT, text, subjects) for text, subjects in _relations(columns, self._speller)
            )

    def _by_cases(self, moment: Moment, columns: list[Column]) -> Iterator[Fact]:
        """Yield how a number that is chosen depends on a word of another part, such as a distance on a card's suit."""
        of_parts = [each for each in columns if each.term.subject in moment.parts and not each.is_constant]
        words = (each for each in of_parts if isinstance(each.type, Word) and len(np.unique(each.now)) <= _MOST_LISTED)
        for word, number in itertools.product(words, [each for each in of_parts if each.is_number]):
            subjects, every = (word.term.subject, number.term.subject), np.unique(number.now)
            for code in np.unique(word.now).tolist():
                for holds, unless in ((word.now == code, "is not"), (word.now != code, "is")):
                    seen = np.unique(number.now[holds])
                    if holds.sum() >= _FEWEST_SAMPLES and len(seen) <= min(_MOST_LISTED, len(every) - 2):
                        case = f"{word.term.text} {unless} {self._speller.value(word.type, code)}"
                        yield Fact(
                            moment, Topic.CASES, f"({case} or {number.term.text} is in {seen.tolist()})", subjects
                        )

    def _values(self, column: Column, usual: Column | None, is_part: bool) -> Iterator[str]:
        """Yield what can be said of the values themselves, beyond what is so at every decision."""
        text, seen = column.term.text, np.unique(column.now).tolist()
        if usual and usual.is_constant and usual.now[0] == seen[0] == seen[-1]:
            return
        if column.type is TRUTH and column.is_constant and seen != [NONE]:
            yield text if seen[0] else f"not {text}"
        elif column.is_constant and (column.is_number or isinstance(column.type, Word) or seen == [NONE]):
            yield f"{text} is {self._speller.value(column.type, seen[0])}"
        elif column.is_number and is_part and 2 < len(seen) <= _MOST_LISTED and seen[-1] - seen[0] >= len(seen):
            yield f"{text} is in {seen}"
        elif column.is_number:
            yield from _bounds(column, usual)
        elif usual and isinstance(column.type, Word) and len(lacking := set(usual.now.tolist()) - {NONE, *seen}) == 1:
            yield f"{text} is not {self._speller.value(column.type, lacking.pop())}"
        if usual and usual.term.role is Role.HELD and NONE in usual.now and NONE not in seen and not column.is_constant:
            yield f"{text} is not none"

    def _conserved(self) -> Iterator[Fact]:
        """Yield the smallest sums of totals that never change, though their terms do."""
        totals = [each.term for each in self._columns[ALWAYS] if each.term.role is Role.TOTAL and each.is_number]
        runs = [{each.term: each.now for each in run[ALWAYS]} for run in self._by_run]
        found: list[set[Term]] = []
        sizes = dict.fromkeys([*range(1, _MOST_ADDED + 1), len(totals)])
        for terms in (each for size in sizes if size for each in itertools.combinations(totals, size)):
            sums = [np.sum([run[term] for term in terms], axis=0) for run in runs]
            if any(each <= set(terms) for each in found) or any(np.ptp(each) for each in sums):
                continue
            found.append(set(terms))
            if total := _by_players([int(each[0]) for each in sums], self._players):
                text = f"{' + '.join(term.text for term in terms)} is {total}"
                yield Fact(ALWAYS, Topic.CONSERVED, text, tuple(term.subject for term in terms))


def _columns(moment: Moment, terms: Sequence[Term], seen: Mapping[Probe, Series]) -> list[Column]:
    """Return a moment's values, with a row for each time that it came.

    Where nobody is acting, a formula about `me` is worked out for each player and any other only once.
    """
    series = {term: each for term in terms if (each := seen.get(Probe(moment, term.watched)))}
    rows = max((len(each.values) for each in series.values()), default=0)

    def stretched(values: list[int]) -> Values:
        return np.repeat(np.array(values, np.int64), rows // len(values))

    columns = []
    for term, each in series.items():
        earlier = seen.get(Probe(moment, f"earlier({term.watched})"))
        if rows % len(each.values) == 0:
            columns.append(
                Column(term, each.type, stretched(each.values), stretched(earlier.values) if earlier else None)
            )
    return columns


def _joined(runs: Sequence[list[Column]]) -> list[Column]:
    """Return the columns that every run has, each with the rows of all the runs."""
    by_term = [{each.term: each for each in run} for run in runs if run]
    columns = []
    for term in by_term[0] if by_term else ():
        if all(term in run for run in by_term):
            alike = [run[term] for run in by_term]
            earlier = [each.earlier for each in alike if each.earlier is not None]
            now = np.concatenate([each.now for each in alike])
            columns.append(
                Column(term, alike[0].type, now, np.concatenate(earlier) if len(earlier) == len(alike) else None)
            )
    return columns


def _by_players(totals: Sequence[int], players: Sequence[int]) -> str | None:
    """Return a formula that gives each total from its number of players, if a simple one does."""
    if len(set(totals)) == 1:
        return str(totals[0])
    each, left = divmod(totals[-1] - totals[0], players[-1] - players[0])
    return None if left or each < 0 else f"{each} * count(players){_signed(totals[0] - each * players[0])}"


def _signed(number: int) -> str:
    return f" {'+' if number > 0 else '-'} {abs(number)}" if number else ""


def _is_common(values: Values, bound: int) -> bool:
    return bool((values == bound).sum() >= max(3, _RARE * len(values)))


def _bounds(column: Column, usual: Column | None) -> Iterator[str]:
    """Yield the least and greatest values, unless a declaration or every decision has the same bound."""
    low, high = int(column.now.min()), int(column.now.max())
    least, most = column.term.bounds
    if usual and usual.is_number:
        least = max(least, usual.now.min() if _is_common(usual.now, usual.now.min()) else -math.inf)
        most = min(most, usual.now.max() if _is_common(usual.now, usual.now.max()) else math.inf)
    if low > least and _is_common(column.now, low):
        yield f"{column.term.text} >= {low}"
    if high < most and _is_common(column.now, high):
        yield f"{column.term.text} <= {high}"


def _changes(column: Column, others: list[Column]) -> Iterator[str]:
    if column.earlier is None or (column.is_constant and (column.now == column.earlier).all()):
        return
    text, before = column.term.text, f"earlier({column.term.text})"
    if (column.now == column.earlier).all():
        yield f"{text} is {before}"
    if not column.is_number or NONE in column.earlier or not (change := column.now - column.earlier).any():
        return
    low, high = int(change.min()), int(change.max())
    if low == high:
        yield f"{text} is {before}{_signed(low)}"
        return
    for other in (each for each in others if each.is_number and each is not column):
        for sign, signed in (("+", other.now), ("-", -other.now)):
            if (change == signed).all():
                yield f"{text} is {before} {sign} {other.term.text}"
                return
    if _is_common(change, low):
        yield f"{text} >= {before}{_signed(low)}"
    if _is_common(change, high):
        yield f"{text} <= {before}{_signed(high)}"


def _relations(columns: list[Column], speller: Speller) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield the pairs of values that are always the same, or that are unless one is a wild card, or that never are."""
    kept: list[Column] = []
    for column in (each for each in columns if not each.is_constant and each.type is not TRUTH):
        alike = [
            each
            for each in kept
            if each.type == column.type or isinstance(each.type, Word) and isinstance(column.type, Word)
        ]
        if twin := next((each for each in alike if (each.now == column.now).all()), None):
            yield f"{column.term.text} is {twin.term.text}", (column.term.subject, twin.term.subject)
            continue
        kept.append(column)
        for other in alike if column.type is PLAYER or isinstance(column.type, Word) else ():
            differs, subjects = other.now != column.now, (column.term.subject, other.term.subject)
            wild = np.setdiff1d(column.now[differs], other.now)
            if differs.all() and len(np.intersect1d(other.now, column.now)) > 1:
                yield f"{column.term.text} is not {other.term.text}", subjects
            elif len(wild) == 1 and (column.now[differs] == wild[0]).all():
                yield f"{column.term.text} is in [{speller.value(column.type, wild[0])}, {other.term.text}]", subjects


def _without_twins_of_me(columns: list[Column]) -> list[Column]:
    """Leave out what the active player has, if it is always the active player who acts."""
    seats = [each.now for each in columns if each.term.text in ("me", "active")]
    is_own_turn = len(seats) == 2 and np.array_equal(seats[0], seats[1])
    return [each for each in columns if not (is_own_turn and each.term.role is Role.ACTIVES)]
