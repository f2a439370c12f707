"""Examples of play. Each `example` that has a description is played, and what happened is written down."""

from __future__ import annotations

import time
from collections.abc import Iterator

from gdl import model as m
from gdl.diagnostics import GdlError
from gdl.interpreter.lowering.notices import PositionSet
from gdl.interpreter.runtime.compiled import Files
from gdl.interpreter.runtime.events import TESTER
from gdl.interpreter.runtime.match import Match
from gdl.interpreter.runtime.state import State
from gdl.interpreter.runtime.views import view
from gdl.interpreter.testing.examples import run_example
from gdl.model.types import PLAYER, Piece, Square
from gdl.syntax import tree as t

from ..display.looks import Looks
from ..display.scene import BoardView, arrange
from ..display.wording import spoken
from . import clauses, names, nouns, steps
from .document import Paragraph, Picture
from .english import Phrase
from .scope import Scope
from .survey import Survey

_PATIENCE = 8  # CPU seconds after which no more are begun, since each example compiles the game anew
_MOST_LINES = 24  # of one example's story; the middle of a longer one is left out


def played(survey: Survey, files: Files) -> Iterator[Paragraph]:
    """Those that hold for the settings in force. One that a variant has broken is left out."""
    model, began = survey.model, time.process_time()
    properties = frozenset(key for key, entry in model.rules.entries.items() if t.is_test(entry.declaration))
    for name, example in model.examples.items():
        declaration = model.rules.declaration(name)
        if not (isinstance(declaration, t.Example) and declaration.text) or not _has_these_settings(model, example):
            continue
        if time.process_time() - began > _PATIENCE:
            yield Paragraph("The rule file has more examples, which would take too long to play here.")
            return
        try:
            finding, match = run_example(files, model, name, unchecked=properties)
        except GdlError:
            continue
        if match and not finding:
            own = survey if match.game.model is model else Survey(match.game.model)
            yield _example(own, match, match.game.model.examples[name], declaration.text.plain)


def _has_these_settings(model: m.Model, example: m.Example) -> bool:
    wanted = ((example.settings.get(name, each.default), each.value) for name, each in model.settings.items())
    return all(set(own.split(",")) == set(in_force.split(",")) for own, in_force in wanted)


def _example(survey: Survey, match: Match, example: m.Example, description: str) -> Paragraph:
    game = match.game
    start = next(at for at, entry in enumerate(match.entries) if PositionSet() in entry.events)
    before = next(match.states(start))
    seat = match.first if not example.from_the_start else 0
    scope = Scope(survey, names=game.names).bind(m.ME, Phrase(game.names[seat]), seat)
    points = []
    if position := steps.block(scope, example.position):
        points.append(Paragraph("the position", tuple(position)))
    story = list(_story(scope, match, example, start))
    if len(story) > _MOST_LINES:
        story[_MOST_LINES // 2 : -_MOST_LINES // 2] = ["Play goes on."]
    points += map(Paragraph, story)
    if result := _result(scope, match, example):
        points.append(Paragraph(result))
    return Paragraph(description, tuple(points), pictures=tuple(_pictures(before, match.state)))


def _story(scope: Scope, match: Match, example: m.Example, start: int) -> Iterator[str]:
    game, cues = match.game, [cue for cue in example.script if isinstance(cue, m.ChooseCue | m.RefuseCue)]
    for place, entry in enumerate(match.entries[start:]):
        events = entry.events[entry.events.index(PositionSet()) :] if not place else entry.events
        told = names.story(game.wording, events, TESTER)
        if place and entry.move and entry.move.seat is not None:
            name = game.names[entry.move.seat]
            while cues and isinstance(cue := cues.pop(0), m.RefuseCue):
                yield _refusal(scope, name, cue)
            verb = spoken(entry.move.label).partition(" ")[0].lower()
            if not any(line.startswith((f"{name} {verb}", f"{name}: ")) for line in told[:1]):
                yield f'{name} chooses "{entry.move.label}".'
        yield from told
    waiting = [game.names[seat] for seat in match.state.to_move]
    yield from (_refusal(scope, waiting[0], cue) for cue in cues if isinstance(cue, m.RefuseCue) and waiting)


def _refusal(scope: Scope, name: str, cue: m.RefuseCue) -> str:
    parts, before = "", None
    for arg in cue.args:
        words = nouns.noun(scope, arg).closed
        if isinstance(arg.type, Square):
            parts += f" {'to' if isinstance(before, Square) else 'on'} {words}"
        elif isinstance(arg.type, Piece) and before is PLAYER:
            parts += f"'s {words.removeprefix('the ')}"
        elif not before and (arg.type is PLAYER or isinstance(arg.type, Piece)):
            parts += f" {words}"
        else:
            parts += f" with {words}"
        before = arg.type
    return f"{name} may not {spoken(cue.action)}{parts}{f': {cue.reason}' if cue.reason else ''}"


def _result(scope: Scope, match: Match, example: m.Example) -> str:
    """What the script expects after its last move."""
    facts: list[str] = []
    for cue in example.script:
        if isinstance(cue, m.ChooseCue | m.ChanceCue):
            facts = []
        elif isinstance(cue, m.ExpectCue) and scope.truth(cue.args[0]) is None:
            facts.append(clauses.clause(scope, cue.args[0]).text)
    return f"now {'; '.join(facts)}" if facts else ""


def _boards(state: State) -> list[BoardView]:
    return arrange(Looks(state.game), view(state, None, TESTER)).boards


def _pictures(before: State, after: State) -> Iterator[Picture]:
    """Each board that has something on it: as it was, and as it is if that differs."""
    for old, new in zip(_boards(before), _boards(after), strict=True):
        if any(square.pieces or square.tokens for board in (old, new) for square in board.squares.values()):
            name = spoken(old.component.name)
            name = f"{before.game.names[old.copy]}'s {name}" if old.component.per_player else f"The {name}"
            if old.squares == new.squares:
                yield Picture(name, old)
            else:
                yield from (Picture(f"{name}, before", old), Picture(f"{name}, after", new))
