"""Lowers a whole game."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable

from attrs import frozen

from gdl import model as m
from gdl.analysis.game import Analysis, analyze
from gdl.diagnostics import Diagnostic
from gdl.model.types import NONE, NUMBER, PLAYER

from ..core import liveness
from ..core import program as c
from . import messages, prose
from .areas import Area, Progress
from .builder import close_gaps, leave_on_failure
from .choosing import choices
from .context import Claims, Lowering, as_player
from .expressions import formulas
from .notices import Chance, Decision, GroupKind, Landmark, Meaning, Scope, longest_text
from .ranges import Num, num
from .secrets.knowledge import HiddenLocal
from .statements import claims, turns, winning
from .values import Atom


@frozen(kw_only=True)
class Lowered:
    """The core program of a game, and what its slots, pauses and events stand for."""

    program: c.Program
    analysis: Analysis
    areas: dict[m.Component, Area]
    progress: Progress
    hidden_locals: list[HiddenLocal]
    scores: c.Region  # a slot for each player
    score_range: tuple[int, int]  # the least and the greatest possible score
    figures: c.Region  # a slot for each figure, which holds `none` if the figure does not apply
    endings: list[m.Claim]
    stops: list[str]  # what can stop play: a blank, and then wins, endings, `end game` lines and RAN_ITS_COURSE
    decisions: dict[c.Pause, Decision]
    chances: dict[c.Pause, Chance]
    rehearsals: dict[c.Pause, Callable[[Scope], c.Body]]  # for each choice; a call adds to `meanings`
    meanings: list[Meaning]
    winning_squares: Callable[[m.Claim, int], c.Procedure | None]  # takes a win and a seat; it adds to `meanings`
    standings: c.Procedure  # emits each seat with its score so far
    cues: dict[m.Cue, c.Procedure]  # for each line of an example's script, the code that emits its values

    @property
    def can_be_won(self) -> bool:
        return any(claim.kind.is_win for claim in self.endings)

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return self.analysis.diagnostics


def lower(
    model: m.Model,
    testing: bool = False,
    example: m.Example | None = None,
    unchecked: frozenset[str] = frozenset(),
    probed: frozenset[Landmark] = frozenset(),
    is_as_in_format_1: bool = False,
) -> Lowered:
    """Lower a model to a core program. Raise RulesError if the analysis finds errors, or the program is too large."""
    analysis = analyze(model, testing, example)
    analysis.raise_errors()
    lo = Lowering(model, analysis, Claims(testing, unchecked, probed), is_as_in_format_1)
    b = lo.b
    scores, figures = b.region("scores", model.players), b.region("figures", len(model.figures))
    claims.prepare(lo)
    if model.series and not example:
        turns.series(lo, model.series)
    else:
        turns.one_game(lo, example)
    score = _results(lo, scores, figures)
    standings = _standings(lo)
    cues = {cue: _cue(lo, cue) for cue in example.script} if example else {}
    for procedure in (standings, *cues.values()):
        _keep_what_it_reads(lo, procedure)
    _finish(lo)
    return Lowered(
        program=b.program,
        analysis=analysis,
        areas=lo.areas,
        progress=lo.progress,
        hidden_locals=lo.knowledge.hidden_locals,
        scores=scores,
        score_range=(score.low, score.high),
        figures=figures,
        endings=lo.claims.endings,
        stops=lo.claims.stops,
        decisions=lo.decisions,
        chances=lo.chances,
        rehearsals=lo.rehearsals,
        meanings=b.meanings,
        winning_squares=functools.cache(functools.partial(winning.winning_squares, lo)),
        standings=standings,
        cues=cues,
    )


def _results(lo: Lowering, scores: c.Region, figures: c.Region) -> Num:
    """Write the code that stores the scores and figures and ends the game. Return a score, to tell its range."""
    b, model, score = lo.b, lo.model, num(0)
    if model.score:
        with b.count(model.players) as seat:
            score = formulas.sure(lo, model.score, as_player(seat))
            b.set(b.load(scores, seat, 0, 0), score)
    for index, figure in enumerate(model.figures.values()):
        slot = b.load(figures, index, 0, 0)
        if figure.condition:
            b.set(slot, NONE)
        with b.when(formulas.sure(lo, figure.condition, {})) if figure.condition else contextlib.nullcontext():
            b.set(slot, formulas.sure(lo, figure.formula, {}))
    b.add(c.End())
    return score


def _standings(lo: Lowering) -> c.Procedure:
    """Return a procedure that emits each seat's score so far.

    A score need only make sense at the end of the game. One that cannot be worked out yet is left out.
    """
    b = lo.b
    with b.procedure() as procedure:
        if lo.model.score:
            with b.count(lo.model.players) as seat, b.block() as one_score:
                with lo.knowledge.watching() as watch:
                    score = b.pin(formulas.sure(lo, lo.model.score, as_player(seat)))
                with messages.group(b, GroupKind.HOLE, watch.seen):
                    messages.show(b, PLAYER, Atom(seat))
                    messages.show(b, NUMBER, Atom(score))
            leave_on_failure(one_score.body, one_score)
    return procedure


def _cue(lo: Lowering, cue: m.Cue) -> c.Procedure:
    """Return a procedure that emits the values in one line of an example's script. There, `me` is the first player."""
    names = as_player(num(0))
    with lo.b.procedure() as procedure:
        for arg in cue.args:
            choices.describe(lo, arg.type, formulas.value(lo, arg, names))
        if isinstance(cue, m.ExpectCue):
            prose.explain(lo, cue.args[0], names, [])
    return procedure


def _keep_what_it_reads(lo: Lowering, procedure: c.Procedure) -> None:
    """Keep in every state the parts of the game that a procedure reads, since it can be run at any pause."""
    of_the_game = {*c.reads(lo.progress.previous.expr), *c.reads(lo.progress.turns.expr)}
    of_the_game |= {area.cells for area in lo.areas.values()}
    for region in c.regions_read(procedure.body) & of_the_game:
        region.lifetime = c.Lifetime.GAME


def _finish(lo: Lowering) -> None:
    program = lo.b.program
    for body in (program.body, *(procedure.body for procedure in program.procedures)):
        close_gaps(body)
    if any(isinstance(s, c.Choice) and lo.decisions[s].in_secret_branch for s in c.walk(program.body)):
        for area in lo.areas.values():  # keep every die, since dropping one could tell which branch was taken
            area.cells.lifetime = c.Lifetime.GAME
    program.text_lengths = {index: longest_text(meaning, lo.model) for index, meaning in enumerate(lo.b.meanings)}
    liveness.finish(program)
