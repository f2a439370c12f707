"""Examples of play. The first few `example`s that have a description and a move are played, and told as play."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from gdl import model as m
from gdl.diagnostics import GdlError, listed
from gdl.interpreter.lowering.notices import GroupKind, PositionSet
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.runtime.events import TESTER, Node, groups
from gdl.interpreter.runtime.layout import UNSEEN
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.state import State
from gdl.interpreter.runtime.views import View, bare_view, view
from gdl.interpreter.testing.examples import run_example
from gdl.model.types import NONE, TRUTH
from gdl.syntax import tree as t

from ..display import naming
from ..display.looks import Looks
from ..display.scene import BoardView, arrange, key_name
from ..display.wording import changed_settings, counted, sentence, spoken
from .document import Paragraph, Picture
from .phrases import component_noun, noun_of
from .survey import walk

_MOST_SHOWN, _MOST_TRIED = 4, 8  # examples; each that is tried compiles the game anew
_MOST_LINES = 24  # of one example's story; the middle of a longer one is left out
_MOST_NAMED = 16  # pieces of a pile or stack


def played(model: m.Model, files: Files) -> Iterator[Paragraph]:
    """Yield a paragraph for each example that is shown. One that a variant has broken is left out."""
    properties, shown = frozenset(key for key, entry in model.rules.entries.items() if t.is_test(entry.declaration)), 0
    for name, description in list(_chosen(model).items())[:_MOST_TRIED]:
        try:
            finding, match = run_example(files, model, name, unchecked=properties)
        except GdlError:
            continue
        if match and not finding and (told := _example(model, match, match.game.model.examples[name], description)):
            yield told
            if (shown := shown + 1) == _MOST_SHOWN:
                return


def _chosen(model: m.Model) -> dict[str, str]:
    """Return the described examples for the settings in force or, if the default settings have none, for the nearest."""
    described = {
        name: declaration.text.plain
        for name in model.examples
        if isinstance(declaration := model.rules.declaration(name), t.Example) and declaration.text
    }
    distances = {name: len(_other_settings(model, model.examples[name])) for name in described}
    nearest = 0 if changed_settings(model) or model.rules.variants else min(distances.values(), default=0)
    return {name: text for name, text in described.items() if distances[name] == nearest}


def _other_settings(model: m.Model, example: m.Example) -> dict[str, str]:
    wanted = {name: example.settings.get(name, each.default) for name, each in model.settings.items()}
    return {
        name: own for name, own in wanted.items() if set(own.split(",")) != set(model.settings[name].value.split(","))
    }


def _example(model: m.Model, match: Match, example: m.Example, description: str) -> Paragraph | None:
    """Return an example as a paragraph, or None if nothing happens in it."""
    game = match.game
    start = next(at for at, entry in enumerate(match.entries) if PositionSet() in entry.events)
    before, events = next(match.states(start)), match.entries[start].events
    opening, story = _told(game, events[events.index(PositionSet()) :]), list(_story(match, start + 1))
    if not story:
        return None
    differences = [f"there are {counted(game.players, 'player')}"] if game.players > model.players else []
    differences += [f'"{spoken(name)}" is {spoken(own)}' for name, own in _other_settings(model, example).items()]
    lines = [f"Here {listed(differences)}."] if differences else []
    lines += (f"{sentence(fact)}." for fact in _position(example, bare_view(game, before.snapshot.slots)))
    story = [*opening, *story]
    if len(story) > _MOST_LINES:
        story[_MOST_LINES // 2 : -_MOST_LINES // 2] = ["Play goes on."]
    if match.state.is_over:
        winners = [game.names[seat] for seat in match.state.result.winners]
        story.append(f"{listed(winners or ['Nobody'])} {'win' if len(winners) > 1 else 'wins'}.")
    return Paragraph(description, (Paragraph(" ".join(lines + story)),), pictures=tuple(_pictures(before, match.state)))


def _story(match: Match, start: int) -> Iterator[str]:
    """Yield what the table tells, and the choices that it keeps secret."""
    game = match.game
    for entry, state in zip(match.entries[start:], match.states(start - 1), strict=False):
        if entry.move and (seat := entry.move.seat) is not None and state.branches:
            yield f'{game.names[seat]} secretly chooses "{entry.move.label}".'
        yield from _told(game, entry.events)


def _told(game: CompiledGame, events: Sequence[Node]) -> list[str]:
    """Return every line that the events say. A line that only some players hear is quoted as told to them."""
    lines = []
    for said in groups(events, GroupKind.SAY):
        hearers = [name for seat, name in enumerate(game.names) if said.value >> seat & 1]
        if hearers and not groups(said.parts, GroupKind.SECRET_CHOICE):
            [line] = naming.story(game.wording, [said], TESTER)
            verb = "is" if len(hearers) == 1 else "are"
            ended = line + "." * line[-1:].isalnum()  # a label has no full stop
            lines.append(ended if said.value == game.everyone else f'{listed(hearers)} {verb} told: "{line}"')
    return lines


def _position(example: m.Example, start: View) -> Iterator[str]:
    """Yield how the things stand that an example's position touches. What stands on a board is left to the pictures."""
    game, looks = start.game, Looks(start.game)
    touched = {node.component for node in walk(example.position) if isinstance(node, m.Ref)}
    for component in (each for each in game.model.components if each in touched and not each.on_board):
        for copy in range(component.copies if isinstance(component, m.Scalar | m.Heap) else 0):
            codes, per_seat = start.codes(component, copy), component.owner.copies_per_seat
            whose = f"{game.names[copy // per_seat]}'s" if per_seat else "the"
            name = f"{whose} {component_noun(component)} {key_name(looks, component, copy)}".rstrip()
            if isinstance(component, m.Scalar) and codes[0] not in (NONE, UNSEEN, component.initial[copy]):
                link = "is on" if isinstance(component, m.Token) else "is"
                name = f'{whose} "{noun_of(component.name)}"' if component.holds is TRUTH else name
                yield f"{name} {link} {game.wording.name(component.holds, codes[0])}"
            elif isinstance(component, m.Heap) and _is_worth_telling(component, copy, codes):
                yield f"in {name}: {listed(naming.piece_words(game.wording, component.sort, code) for code in codes)}"


def _is_worth_telling(heap: m.Heap, copy: int, codes: Sequence[int]) -> bool:
    """Return whether a pile or stack holds a few pieces, which are not what is left of those that it starts with."""
    is_remainder = Counter(codes) <= Counter(heap.contents[copy]) and 2 * len(codes) > len(heap.contents[copy])
    return 0 < len(codes) <= _MOST_NAMED and UNSEEN not in codes and not is_remainder


def _boards(state: State) -> list[BoardView]:
    return arrange(Looks(state.game), view(state, None, TESTER)).boards


def _pictures(before: State, after: State) -> Iterator[Picture]:
    """Yield a picture of each board that has something on it: as it was, and also as it is now if that differs."""
    for old, new in zip(_boards(before), _boards(after), strict=True):
        if any(square.pieces or square.tokens for board in (old, new) for square in board.places):
            name = spoken(old.component.name)
            name = f"{before.game.names[old.copy]}'s {name}" if old.component.per_player else f"The {name}"
            if old.places == new.places:
                yield Picture(name, old)
            else:
                yield from (Picture(f"{name}, before", old), Picture(f"{name}, after", new))
