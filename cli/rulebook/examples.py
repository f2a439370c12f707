"""Examples of play. Each `example` that has a description is played, and what happened is written down."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from gdl import model as m
from gdl.builtins import players
from gdl.diagnostics import GdlError, listed
from gdl.interpreter.core import program as c
from gdl.interpreter.lowering.notices import GroupKind, PositionSet
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.interpreter.runtime.events import TESTER, Node, Wording, groups
from gdl.interpreter.runtime.match import Entry, Match
from gdl.interpreter.runtime.state import State
from gdl.interpreter.runtime.views import view
from gdl.interpreter.testing.examples import run_example
from gdl.keywords import Connective
from gdl.model.types import NUMBER, PLAYER, List, Piece, Square, common, item_type
from gdl.syntax import tree as t

from ..display import naming
from ..display.looks import Looks
from ..display.scene import BoardView, arrange
from ..display.wording import changed_settings, counted, singular, spoken
from . import clauses, nouns, terms
from .actions import whole
from .document import Paragraph, Picture
from .english import Phrase
from .positions import position
from .scope import Scope, variable_noun
from .survey import Survey, walk

# Each example compiles the game anew. No more are begun once so many statements have been compiled and moves played.
_MOST_WORK = 20_000
_MOST_LINES = 24  # of one example's story; the middle of a longer one is left out
_FILLERS = {"the", "a", "an", "to", "from", "and", "on"}


def played(survey: Survey, files: Files) -> Iterator[Paragraph]:
    """Plays the described examples, and yields a paragraph for each.

    An example that a variant has broken is left out.
    """
    model, work, size = survey.model, 0, 0
    properties = frozenset(key for key, entry in model.rules.entries.items() if t.is_test(entry.declaration))
    for name, description in _chosen(model).items():
        if work > _MOST_WORK:
            yield Paragraph("The rule file has more examples, which would take too long to play here.")
            return
        try:
            finding, match = run_example(files, model, name, unchecked=properties)
        except GdlError:
            finding, match = None, None
        if match:
            size = sum(1 for _ in c.walk(match.game.program.body)) + len(match.entries)
        work += size
        if match and not finding:
            own = survey if match.game.model is model else Survey(match.game.model)
            yield _example(own, match, match.game.model.examples[name], description, _conditions(model, match))


def _chosen(model: m.Model) -> dict[str, str]:
    """Returns the examples to show, with their descriptions.

    They are the examples for the settings in force or, if the default settings have none, for the nearest settings.
    """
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


def _conditions(model: m.Model, match: Match) -> list[str]:
    """Words how the game that an example is played in differs from the game that the rulebook describes."""
    own = match.game.model
    found = [f"there are {counted(own.players, 'player')}"] if own.players > model.players else []
    changed = (
        name
        for name, each in own.settings.items()
        if name in model.settings and each.value != model.settings[name].value
    )
    return found + [f'"{spoken(name)}" is set to {spoken(own.settings[name].value)}' for name in changed]


def _example(survey: Survey, match: Match, example: m.Example, description: str, conditions: list[str]) -> Paragraph:
    game = match.game
    start = next(at for at, entry in enumerate(match.entries) if PositionSet() in entry.events)
    before, events = next(match.states(start)), match.entries[start].events
    opening = _told(game, events[events.index(PositionSet()) :])
    seat = match.first if not example.from_the_start else 0
    scope = Scope(survey, names=game.names).bind(m.ME, Phrase(game.names[seat]), seat)
    points = [Paragraph(f"here {listed(conditions)}")] if conditions else []
    has_moved_on = before.is_over or len(opening) > 1  # before anyone had anything to choose
    if given := position(scope, example.position, None if has_moved_on else view(before, None, TESTER)):
        points.append(Paragraph("the position", tuple(given)))
    story = [*opening, *_story(scope, match, example, start + 1)]
    if len(story) > _MOST_LINES:
        story[_MOST_LINES // 2 : -_MOST_LINES // 2] = ["Play goes on."]
    points += map(Paragraph, [*story, *_result(scope, match, example)])
    return Paragraph(description, tuple(points), pictures=tuple(_pictures(before, match.state)))


def _story(scope: Scope, match: Match, example: m.Example, start: int) -> Iterator[str]:
    game, cues = match.game, [cue for cue in example.script if isinstance(cue, m.ChooseCue | m.RefuseCue)]
    entries = match.entries[start:]
    told = [_told(game, entry.events) for entry in entries]
    for place, entry in enumerate(entries):
        lines = told[place]
        if entry.move and entry.move.seat is not None:
            seat, name = entry.move.seat, game.names[entry.move.seat]
            while cues and isinstance(cue := cues.pop(0), m.RefuseCue):
                yield _refusal(scope, seat, cue)
            label = entry.move.label
            if lines and lines[0].startswith(f"{name}: "):  # an action that says nothing is told by its label
                label, lines = lines[0].removeprefix(f"{name}: ").removesuffix("."), lines[1:]
            lines = [line for line in lines if line != f"{name} makes a secret choice."]
            following = lines or _after_chance(entries[place + 1 :], told[place + 1 :])
            if not (following and _tells_of(following[0], name, label)):
                yield f'{name} chooses "{label}".'
        yield from lines
    waiting = match.state.to_move
    yield from (_refusal(scope, waiting[0], cue) for cue in cues if isinstance(cue, m.RefuseCue) and waiting)


def _told(game: CompiledGame, events: Sequence[Node]) -> list[str]:
    """Returns every line that the events say. A line that calls one player "you" is marked with that player's name."""
    lines = []
    for said in groups(events, GroupKind.SAY):
        hearers = [name for seat, name in enumerate(game.names) if said.value >> seat & 1]
        for line in naming.story(game.wording, [said], TESTER):
            is_personal = len(hearers) == 1 and re.search(r"\byour?\b", line, re.IGNORECASE)
            lines.append(f'{hearers[0]} is told: "{line}"' if is_personal else line)
    return lines


def _after_chance(entries: Sequence[Entry], told: list[list[str]]) -> list[str]:
    """Returns the first lines that are told, if no player has chosen before them."""
    for entry, lines in zip(entries, told, strict=True):
        if entry.move and entry.move.seat is not None:
            break
        if lines:
            return lines
    return []


def _tells_of(line: str, name: str, label: str) -> bool:
    """Whether a line of the story says what a player chose, by its verb or by all its other words."""
    wanted, said = (re.findall(r"\w+", each.lower()) for each in (label, line.removeprefix(name)))
    if not (line.startswith(f"{name} ") and wanted and said):
        return False
    return said[0].startswith(wanted[0]) or all(
        any(each in (word, f"{word}s") for each in said) for word in set(wanted) - _FILLERS
    )


def _refusal(scope: Scope, seat: int, cue: m.RefuseCue) -> str:
    model = scope.survey.model
    offered = (each for each in walk((model.setup, model.play, model.turn)) if isinstance(each, m.Action))
    action = next((whole(each) for each in offered if each.name == cue.action), None)
    label = _label(scope, seat, action, cue) if action else ""
    move = (
        f'choose "{label}"' if label else spoken(cue.action) + _parts(scope, action.chosen if action else (), cue.args)
    )
    return f"{scope.names[seat]} may not {move}{f': {cue.reason}' if cue.reason else ''}"


def _label(scope: Scope, seat: int, action: m.Action, cue: m.RefuseCue) -> str:
    """Returns the label that a refused option would have had, if the author gave one that is the same in
    any position.
    """
    if len(cue.args) != len(action.chosen) or not action.label.span.text.startswith(('"', "“")):
        return ""
    if not all(common(var.type, arg.type) for var, arg in zip(action.chosen, cue.args, strict=True)):
        return ""  # a square given by its number
    inner = terms.given(scope, action.chosen, cue.args).bind(m.ME, Phrase(scope.names[seat]), seat)
    label = inner.value(action.label)
    return "" if label is None else Wording(scope.survey.model, scope.names).constant(label)


def _parts(scope: Scope, params: Sequence[m.Var], args: Sequence[m.Expr]) -> str:
    parts, before = "", None
    for place, arg in enumerate(args):
        words = nouns.noun(scope, arg).closed
        is_start = any(isinstance(each.type, Square) or each.type is NUMBER for each in params[place + 1 : place + 2])
        wanted = params[place].type if place < len(params) else arg.type
        if isinstance(wanted, Square):
            if isinstance(before, Square) or " on " in parts:
                parts += f" to {words}"
            else:
                parts += f" from {words}" if is_start else f" on {words}"
        elif isinstance(arg.type, Piece) and before is PLAYER:
            parts += f"'s {words.removeprefix('the ')}"
        elif not before and (arg.type is PLAYER or isinstance(item_type(arg.type), Piece)):
            parts += f" {words}"
        elif item_type(arg.type) is NUMBER and place < len(params):
            name = variable_noun(params[place])
            if isinstance(wanted, List) and " " not in words:
                name = singular(name)
            parts += f" {'and' if ' with ' in parts else 'with'} {name} {words}"
        else:
            parts += f" with {words}"
        before = wanted
    return parts


def _result(scope: Scope, match: Match, example: m.Example) -> Iterator[str]:
    """Words what the script expects after its last move, and then who has won.

    Sums that only a test would do are left out.
    """
    expected: list[m.Expr] = []
    for cue in example.script:
        if isinstance(cue, m.ChooseCue | m.ChanceCue):
            expected = []
        elif isinstance(cue, m.ExpectCue):
            fact = cue.args[0]
            expected += fact.operands if isinstance(fact, m.Logic) and fact.connective is Connective.AND else [fact]
    open_facts = [each for each in expected if scope.truth(each) is None]
    of_winners = [
        each
        for each in open_facts
        if any(isinstance(part, m.Call) and part.builtin is players.WINNERS for part in m.subformulas(each))
    ]
    facts = [clauses.clause(scope, each).text for each in open_facts if each not in of_winners]
    facts = [each for each in facts if "(" not in each]
    if of_winners and not match.state.is_over:
        facts.append("nobody has won yet")
    if facts:
        *most, last = facts
        yield f"now {', '.join(most)}, and {last}" if most else f"now {last}"
    if match.state.is_over:
        winners = [match.game.names[seat] for seat in match.state.result.winners]
        yield f"{listed(winners or ['nobody'])} {'win' if len(winners) > 1 else 'wins'}"


def _boards(state: State) -> list[BoardView]:
    return arrange(Looks(state.game), view(state, None, TESTER)).boards


def _pictures(before: State, after: State) -> Iterator[Picture]:
    """Yields a picture of each board that has something on it: as it was, and also as it is now if that differs."""
    for old, new in zip(_boards(before), _boards(after), strict=True):
        if any(square.pieces or square.tokens for board in (old, new) for square in board.squares.values()):
            name = spoken(old.component.name)
            name = f"{before.game.names[old.copy]}'s {name}" if old.component.per_player else f"The {name}"
            if old.squares == new.squares:
                yield Picture(name, old)
            else:
                yield from (Picture(f"{name}, before", old), Picture(f"{name}, after", new))
