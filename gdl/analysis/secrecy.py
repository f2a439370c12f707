"""Which choices and chance results are put where others cannot see them, and so are secrets themselves.

The walk gives each formula its *origins*: the parts of choices, and the names of picks, that its value depends on.
An origin is *stowed* when a secret place is written with a value that depends on it, or under a condition that does.
"""

from __future__ import annotations

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from attrs import frozen

from .. import model as m
from ..diagnostics import Diagnostic, warning
from ..model.types import PLAYER
from ..source import Span
from .traces import SECRET, Origins, Seat


@frozen
class Conduct:
    """The facts about a routine that decide whether the others can be told that it was chosen."""

    conceals: bool  # it sets or adds something in a secret place
    is_traceless: bool  # it says nothing to the others, and changes only secret values
    is_in_view: bool  # it changes something that all can see


@frozen
class Secrecy:
    unseen: frozenset[m.Var] = frozenset()  # parts that only their chooser knows, and picks that nobody does
    concealed: frozenset[m.Action] = frozenset()  # others hear only that a choice was made
    quiet_declines: frozenset[m.Offer] = frozenset()  # if declined, others hear only that a choice was made
    evident: frozenset[m.Action] = frozenset()  # concealed, but all can see which action it was
    told: frozenset[m.Expr] = frozenset()  # braces whose only secret is a pick, which the text is the way to tell


class Flows:
    """Follows the origins through a walk of the game."""

    def __init__(self) -> None:
        self.chooser: Seat = None  # who chose the innermost action
        self.picks: set[m.Var] = set()
        self.shown: set[m.Var | m.Expr] = set()
        self._action: m.Action | None = None
        self._guards: Origins = frozenset()  # the origins of the conditions that the walk is under
        self._skips: dict[str, Origins] = {}  # the origins of each `end`'s conditions, by what it ends
        self._offers: dict[m.Offer, bool] = {}  # each offer, and whether it is ever in a sealed block
        self._assigned: dict[m.Var, set[m.Var]] = defaultdict(set)  # the origins of each name that `set` changes
        self._stowed: list[tuple[Origins, bool]] = []  # the flag says whether choices count, as well as picks
        self._naming: set[m.Action] = set()  # each says which pieces or values go to a secret place
        self._said: list[tuple[m.Var | m.Expr, Span]] = []

    @contextlib.contextmanager
    def scoped_guards(self) -> Iterator[None]:
        outer = self._guards
        yield
        self._guards = outer

    def guard(self, origins: Origins) -> None:
        self._guards |= origins

    @contextlib.contextmanager
    def skippable(self, name: str) -> Iterator[None]:
        """Wraps the walk of a routine or loop, and afterwards forgets the conditions of the `end` lines that can stop
        it.
        """
        outer = self._skips.pop(name, frozenset())
        yield
        self._skips[name] = outer

    def keep_guards(self, name: str) -> None:
        """Records an `end`, so that the lines which it skips count as under its conditions too."""
        self._skips[name] = self._skips.get(name, frozenset()) | self._guards

    @property
    def conditions(self) -> Origins:
        return self._guards.union(*self._skips.values())

    @contextlib.contextmanager
    def choosing(self, offer: m.Offer, action: m.Action, chooser: Seat, sealed: bool) -> Iterator[None]:
        """Wraps the walk of an action, with no outer conditions.

        Everyone can see that a choice is due, so what led to the choice is no secret of its actions.
        """
        self._offers[offer] = sealed or self._offers.get(offer, False)
        outer = self._action, self.chooser, self._guards, self._skips
        self._action, self.chooser, self._guards, self._skips = action, chooser, frozenset(), {}
        yield
        self._action, self.chooser, self._guards, self._skips = outer

    def assign(self, var: m.Var, origins: Origins) -> None:
        self._assigned[var] |= origins | self.conditions

    def stow(self, origins: Origins, guarded: bool = True, choices: bool = True) -> None:
        """Records that a secret place is written from these origins.

        If `guarded`, the conditions' origins count too.
        """
        self._stowed.append((origins | self.conditions if guarded else origins, choices))

    def name_contents(self) -> None:
        if self._action:
            self._naming.add(self._action)

    def say_to_all(self, origin: m.Var | m.Expr, span: Span) -> None:
        self._said.append((origin, span))

    def without_choices(self, origins: Origins) -> Origins:
        return frozenset(each for each in self._sources(origins) if each in self.picks or each is SECRET)

    def is_secret(self, origins: Origins, secrecy: Secrecy) -> bool:
        return bool(self._sources(origins) & {SECRET, *secrecy.unseen, *self._sealed_parts()})

    def _sources(self, origins: Iterable[m.Var]) -> set[m.Var]:
        """Returns the origins together with all the origins that they depend on in turn."""
        found = set(origins)
        pending = list(found)
        while pending:
            more = self._assigned.get(pending.pop(), set()) - found
            found |= more
            pending += more
        return found

    def secrecy(self, conduct: Mapping[m.Routine, Conduct], holes: Mapping[m.Expr, Origins]) -> Secrecy:
        """Works out which choices and picks are secret, once the walk is over.

        `holes` has the origins of each pair of braces.
        """
        stowed = {
            origin
            for origins, choices in set(self._stowed)
            for origin in self._sources(origins)
            if choices or origin in self.picks
        }
        unseen, concealed, quiet, evident = stowed & self.picks, set[m.Action](), set[m.Offer](), set[m.Action]()
        later_parts = {action.next_part for offer in self._offers for action in offer.actions}
        for offer in (offer for offer in self._offers if not later_parts.intersection(offer.actions)):
            wholes = {action.links[-1]: action.links for action in offer.actions}  # by the link that does the action
            naming = self._naming.intersection(wholes)
            traceless = {whole for whole in wholes if conduct[whole.routine].is_traceless}
            secret = set[m.Action]()
            for whole, links in wholes.items():
                conceals = conduct[whole.routine].conceals
                parts = {var for link in links for var in link.chosen if var in stowed or conceals}
                unseen |= parts
                if parts or conceals or (whole in naming and len(naming) > 1):
                    secret.add(whole)
            if secret & traceless:  # then doing nothing looks the same, unless it is announced
                secret |= traceless
                quiet.add(offer)
            concealed.update(link for whole in secret for link in wholes[whole])
            evident.update(whole for whole in secret if len(secret) == 1 and conduct[whole.routine].is_in_view)
        other_secrets = {SECRET, *(unseen - self.picks), *self._sealed_parts()}
        sources = {hole: self._sources(origins) for hole, origins in holes.items()}
        told = (hole for hole, found in sources.items() if found & unseen and not found & other_secrets)
        return Secrecy(frozenset(unseen), frozenset(concealed), frozenset(quiet), frozenset(evident), frozenset(told))

    def _sealed_parts(self) -> set[m.Var]:
        sealed = (offer for offer, is_sealed in self._offers.items() if is_sealed)
        return {var for offer in sealed for action in offer.actions for var in action.chosen}

    def warnings(self, secrecy: Secrecy) -> Iterator[Diagnostic]:
        masked = (secrecy.unseen - self.picks) | self._sealed_parts()
        for origin, span in self._said:
            if origin in masked and origin not in self.shown:
                message = f"`{span.text}` is chosen in secret, so the others will read `(hidden)` here"
                yield warning(message, span, f"To tell them, put `show {span.text}` first. If not, `say` it `to me`.")


def transparent_places(model: m.Model) -> Iterator[Diagnostic]:
    """Warns of secret places that hide nothing.

    Everyone can count a pile and see which squares are taken, so pieces that are all alike are no secret.
    """
    for place in model.components:
        is_deck = isinstance(place, m.Stack) and place.starts_shuffled
        if not isinstance(place, m.Container) or place.is_open or is_deck or not place.sort:
            continue
        secret, only_owned = place.visibility.value, all(trait.type is PLAYER for trait in place.sort.traits)
        if isinstance(place, m.Board) and (place.sort.count == 1 or (only_owned and place.per_player)):
            message = (
                f"everyone can see which squares of {place.name} have a {place.sort.name}, so `{secret}` hides nothing"
            )
            hint = f"Keep the secret in a `{secret} value` under `each square in {place.name}:`."
            yield warning(message, place.span, hint)
        elif place.sort.count == 1:
            message = f"everyone can count {place.name}, and its pieces are all alike, so `{secret}` hides nothing"
            yield warning(message, place.span, f"Keep the number in a `{secret} value`.")
