"""Tells whether an inherited example fails only because a variant's need refuses a move that the example happens to use."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from gdl import model as m
from gdl.diagnostics import GdlError
from gdl.syntax import tree as t

from ..lowering.notices import Landmark, LandmarkKind
from ..runtime.compiled import Files
from .examples import run_example


def is_only_refused(
    files: Files, model: m.Model, example: str, settings: Mapping[str, str], reached: Iterable[Landmark] | None = None
) -> bool:
    """Return whether a failing example passes once the needs that its author never saw are switched off.

    With `reached`, the needs of an action that never happened stay on, since they overturn the whole action.
    """
    needs = _added_needs(model, example)
    if reached is not None:
        happened = {mark.name for mark in reached if mark.kind is LandmarkKind.ACTION}
        needs = {need: action for need, action in needs.items() if action in happened}
    if not needs:
        return False
    lenient = _switched_off(files, needs)
    try:
        properties = frozenset(model.rules.entries)
        return run_example(lenient, lenient.model(model.players, settings), example, properties)[0] is None
    except GdlError:
        return False


def _added_needs(model: m.Model, example: str) -> dict[t.Needs, str]:
    """Return each need that was added by a file which the example's author did not know, with the name of its action."""
    known = model.rules.known_to(model.rules.entries[example].declaration.span.source)
    return {
        line: action
        for action, entry in model.rules.entries.items()
        for edit in entry.history
        if edit.span.source not in known
        for line in edit.body
        if isinstance(line, t.Needs)
    }


def _switched_off(files: Files, needs: Collection[t.Needs]) -> Files:
    for span in sorted((need.condition.span for need in needs), key=lambda span: span.start, reverse=True):
        text = files.copies.texts[span.source.name]
        files = files.with_text(span.source.name, f"{text[: span.start]}true{text[span.end :]}")
    return files
