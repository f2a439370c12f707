"""Lowers a whole game."""

from __future__ import annotations

from attrs import frozen

from gdl import limits
from gdl import model as m
from gdl.diagnostics import Diagnostic, Note, RulesError
from gdl.things import NUMBER, Store

from ..core import liveness
from ..core import program as c
from . import choices, claims, flow, formulas, prose
from .builder import close_gaps
from .context import Binding, Frame, HiddenLocal, Lowering
from .memory import Area
from .notices import Chance, Decision, GroupKind, PositionSet, Token
from .values import Atom


@frozen
class Lowered:
    """The program, and where in its state the things of the game are."""

    program: c.Program
    areas: dict[Store, Area]
    active: int
    winners: int
    ending: int
    scores: int
    figures: int
    endings: list[m.Claim]
    standings: c.Procedure  # emits each player's score so far
    cues: dict[m.Cue, c.Procedure]  # for an example: each emits the values of a line of its script
    hidden_locals: list[HiddenLocal]
    warnings: list[Diagnostic]
    tokens: list[Token]
    decisions: dict[c.Pause, Decision]
    chances: dict[c.Pause, Chance]


def lower(
    model: m.Model, testing: bool = False, example: m.Example | None = None, unchecked: frozenset[str] = frozenset()
) -> Lowered:
    """With `testing`, properties are checked, but for those `unchecked`. With an `example`, play starts from its position."""
    lo = Lowering(model, testing, example, unchecked)
    b = lo.b
    scores, figures = b.region("scores", model.players), b.region("figures", len(model.figures))
    claims.prepare(lo)
    _play(lo, example)
    claims.check_always(lo)
    with b.count(model.players) as seat:
        if model.score:
            b.set(b.load(scores, seat, 0, 0), formulas.sure(lo, model.score, {m.ME: Binding(Atom(seat))}))
    for index, figure in enumerate(model.figures.values()):
        b.set(b.load(figures, index, 0, 0), formulas.sure(lo, figure, {}))
    b.add(c.End())
    with (
        b.procedure() as standings,
        b.count(model.players if model.score else 0) as seat,
        prose.group(lo, GroupKind.PART),
    ):
        prose.text(lo, model.score or m.Const(b.span, NUMBER, 0), {m.ME: Binding(Atom(seat))})
    cues = {cue: _cue(lo, cue) for cue in example.script} if example else {}
    warnings = _report(lo)
    for body in (b.program.body, *(procedure.body for procedure in b.program.procedures)):
        close_gaps(body)
    if any(isinstance(s, c.Choice) and lo.decisions[s].in_secret_branch for s in c.walk(b.program.body)):
        for area in lo.areas.values():
            area.cells.lifetime = (
                c.Lifetime.GAME
            )  # or else whether a die is still on the table would tell which branch it is
    liveness.finish(b.program)
    regions = [each.expr.region for each in (lo.active, lo.winners, lo.ending) if isinstance(each.expr, c.Load)]
    active, winners, ending, first_score, first_figure = (region.base or 0 for region in (*regions, scores, figures))
    places = active, winners, ending, first_score, first_figure
    return Lowered(
        b.program,
        lo.areas,
        *places,
        lo.endings,
        standings,
        cues,
        lo.hidden_locals,
        warnings,
        list(b.tokens),
        lo.decisions,
        lo.chances,
    )


def _play(lo: Lowering, example: m.Example | None) -> None:
    """Set-up, who starts, and play; a win or an ending leaves all that at once."""
    b, model, play = lo.b, lo.model, lo.model.play
    claims.remember(lo, play.claims, (), {})
    lo.frames.append(Frame(play.name, b.gap()))
    with flow.layer(lo):
        lo.over = lo.layer
        if model.setup:
            flow.run(lo, model.setup, (), {})
        if example:
            flow.block(lo, example.position, {m.ME: Binding(Atom(b.pin(0)))})
            b.emit(PositionSet())
        elif model.first:
            flow.settle_first(lo, model.first)
        flow.begin(lo, play, (), {})
    lo.over = None
    endings = [claim for claim in play.claims if claim.keyword not in ("always", "sometimes")]
    with b.when(lo.winners.equals(0)):
        for addition in play.after:
            flow.run(lo, addition, (), {})
        if "endings" in lo.checks:
            with b.when(lo.ending.equals(0)):
                b.add(c.Call(lo.checks["endings"]))
        with b.when(lo.winners.equals(0)):
            claims.check_moment(lo, endings, (), {})
    claims.check_moment(lo, [claim for claim in play.claims if claim not in endings], (), {})


def _cue(lo: Lowering, cue: m.Cue) -> c.Procedure:
    """In an example's script, `me` is the first player."""
    names = {m.ME: Binding(Atom(lo.b.pin(0)))}
    with lo.b.procedure() as procedure:
        for arg in cue.args:
            choices.describe(lo, arg.type, formulas.value(lo, arg, names))
        if cue.verb == "expect":
            claims.explain(lo, cue.args[0], names, [])
    return procedure


def _report(lo: Lowering) -> list[Diagnostic]:
    """Raises the errors found on the way, and gives the warnings."""
    for span, store, surely in lo.unreadable:
        if store not in lo.shown:
            message = f"this names `{span.text}`, but {store.name} is {store.sight} and is never shown to its reader"
            hint = "`show` it first, or `say` it only `to` those who can see it."
            note = Note("it is declared here", store.span)
            lo.problems.append(Diagnostic(message, span, hint, (note,), "error" if surely else "warning"))
    found = list(dict.fromkeys(lo.problems))[: limits.ERRORS]
    if errors := [problem for problem in found if problem.severity == "error"]:
        raise RulesError(*errors)
    return found
