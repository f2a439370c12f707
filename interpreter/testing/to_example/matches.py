"""Writes a match, as far as it has been played, as an example."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterator, Sequence

from attrs import evolve

from gdl.diagnostics import GdlError, UsageError
from gdl.syntax import tree as t

from ...runtime.compiled import CompiledGame
from ...runtime.events import TESTER, Node, Wording
from ...runtime.faults import PlayError
from ...runtime.match import Match
from ...runtime.spelling import said
from ...runtime.state import begin
from ..delta_debugging import fewest
from . import scenes
from .drafts import Cue, Draft, Moment, Stage, follow, unused_name
from .placements import placement_of, standing, telling_apart
from .scenes import Opening

_SHORT_SCRIPT = 24  # moves
_MOST_FACTS = 6


def as_example(match: Match, name: str = "as_played") -> str:
    """Return the text of an example that passes under the match's rules. It tells every secret of the game.

    A long game becomes the position before its last turn, and that turn's moves. Raises UsageError if no example can
    say what was played.
    """
    game = match.game
    name = unused_name(game.model.rules, name)
    for opening in _openings(match):
        with contextlib.suppress(GdlError):
            draft = _from_position(match, opening)
            if draft and draft.passes(game.files):
                return draft.text(name)
    draft, moves = _from_the_start(match)
    notes = []
    if len(draft.script) < moves and game.model.series:
        notes.append("# An example plays one game only, so this is the first of the series.")
    finding = draft.failure(game.files)
    if finding and finding.claim in _properties(match):
        notes.append(f"# This game breaks `{finding.claim}`, so the example fails until that is mended.")
        finding = draft.failure(game.files, _properties(match))
    if finding:
        raise UsageError(
            "This game cannot be written as an example, since a script cannot tell two of its moves apart."
        )
    return "\n".join([*notes, draft.text(name)])


def _properties(match: Match) -> frozenset[str]:
    entries = match.game.model.rules.entries.items()
    return frozenset(
        key for key, entry in entries if isinstance(entry.declaration, t.Claim) and t.is_test(entry.declaration)
    )


def _openings(match: Match) -> Iterator[Opening]:
    """Yield the turns that an example could start from, or none if the game is short enough to give whole."""
    moves = scenes.played_entries(match) - 1
    if moves <= _SHORT_SCRIPT:
        return
    turns = scenes.turn_openings(match)
    if turns and moves - turns[0].entry <= _SHORT_SCRIPT:
        yield turns[0]
    choices = [place for place, entry in enumerate(match.entries[: moves + 1]) if isinstance(entry.answer, tuple)]
    yield from scenes.latest_openings(match, choices[-1] if choices else moves)


def _from_the_start(match: Match) -> tuple[Draft, int]:
    """Return an example that plays from the start, and the number of moves that were played in the match."""
    draft = scenes.scene(match, None)
    pasted, model = evolve(draft, script=()).pasted_into(match.game.files)
    game = CompiledGame(pasted, model, example=list(model.examples.values())[-1])
    state, events = begin(game)
    start = Moment(state, game.gather(events))
    return _ended(draft, start, list(follow(start, draft.script))), len(draft.script)


def _from_position(match: Match, opening: Opening) -> Draft | None:
    """Return an example that starts at an opening, or None if the same moves do not go the same way from there."""
    draft = scenes.scene(match, opening)
    assert draft.position is not None
    stage, players = Stage(match.game.files, draft), match.game.players
    names = [stage.game.names[(seat - opening.me) % players] for seat in range(players)]
    wanted = _words(Wording(match.game.model, names), scenes.events_since(match, opening))

    def played(kept: Sequence[int]) -> Draft | None:
        try:
            start = stage.start(kept)
            moves = list(follow(start, draft.script))
        except PlayError:
            return None
        told = _words(stage.game.wording, [node for _, moment in moves for node in moment.nodes])
        is_cut_short = match.game.model.series and moves and moves[-1][1].state.is_over
        is_faithful = set(told) <= set(wanted) if is_cut_short else (told, len(moves)) == (wanted, len(draft.script))
        return _ended(draft, start, moves) if is_faithful else None

    whole = played(range(len(draft.position)))
    if not whole or (not match.game.model.series and whole.checks[-1] != _standing(match, opening)):
        return None
    kept = fewest(len(draft.position), lambda lines: played(lines) == whole)
    return evolve(whole, position=tuple(draft.position[at] for at in kept))


def _standing(match: Match, opening: Opening) -> str:
    return f"expect {standing(match.state, opening.me)}"


def _words(wording: Wording, nodes: Sequence[Node]) -> list[str]:
    """Return the words of a story, sorted, since what goes round by seat starts elsewhere once another seat is first."""
    return sorted(re.findall(r"\w+", " ".join(wording.story(nodes, TESTER))))


def _ended(draft: Draft, start: Moment, moves: Sequence[tuple[Cue, Moment]]) -> Draft:
    """Add a draft's script and its `expect` lines: the last thing said, the latest changes, and whose turn it is."""
    moments = [start, *(moment for _, moment in moves)]
    last = moments[-1]
    now = placement_of(last.state)
    facts: dict[str, None] = {}
    for back in (1, 2, 4, 8, _SHORT_SCRIPT):
        earlier = placement_of(moments[max(0, len(moves) - back)].state)
        facts |= dict.fromkeys(telling_apart(now, earlier, counting=False))
    lines = last.state.game.wording.story(last.nodes, TESTER) if moves else []
    checks = [*map(said, lines[-1:]), *itertools.islice(facts, _MOST_FACTS), standing(last.state)]
    return evolve(draft, script=tuple(cue for cue, _ in moves), checks=tuple(f"expect {each}" for each in checks))
