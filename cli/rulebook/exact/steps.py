"""Reads statements out literally."""

from __future__ import annotations

from typing import assert_never

from attrs import evolve

from gdl.diagnostics import listed
from gdl.keywords import Operator
from gdl.model import Model
from gdl.syntax import tree as t

from ...display.wording import sentence
from ..document import Paragraph
from .formulas import Phraser


def _one_line(words: str) -> list[Paragraph]:
    stop = "" if words.endswith(('."', '!"', '?"')) else "."
    return [Paragraph(sentence(words) + stop)] if words else []


class Narrator(Phraser):
    def steps(self, block: t.Block) -> tuple[Paragraph, ...]:
        return tuple(paragraph for statement in block for paragraph in self.statement(statement))

    def under(self, opening: str, block: t.Block) -> list[Paragraph]:
        inner = self.steps(block)
        if len(inner) == 1 and not inner[0].under and not isinstance(block[0], t.If):
            return [Paragraph(f"{opening}, {inner[0].text[0].lower()}{inner[0].text[1:]}")]
        return [Paragraph(f"{opening}:", inner)] if inner else []

    def part(self, opening: str, formula: t.Expr | None) -> str:
        """Words an optional part of a line, or returns "" if the line leaves it out."""
        return f" {opening} {self.phrase(formula)}" if formula else ""

    def statement(self, line: t.Stmt) -> list[Paragraph]:
        if isinstance(line, t.Effect):
            return _one_line(self.effect(line))
        match line:
            case t.If():
                return self.branches(line)
            case t.For():
                return self.under(f"For each {self.among(line.name, line.source, line.condition)}", line.body)
            case t.As():
                return self.under(self.acting(line), line.body)
            case t.Repeat():
                bounds = [f"{self.phrase(line.times)} times"] if line.times else []
                bounds += [f"until {self.phrase(line.until)}"] if line.until else []
                return self.under(sentence(" or ".join(bounds)) or "Again and again", line.body)
            case t.Attempt():
                return self.attempt(line)
            case t.Offer():
                actions = [self.routine(each) for each in line.actions if not self.is_removed(each)]
                mood = "may" if line.optional else "must"
                return (
                    _one_line(f"you {mood} {listed(actions, 'or')}{self.part('when asked', line.prompt)}")
                    if actions
                    else []
                )
            case t.Do():
                return [] if self.is_removed(line.call) else _one_line(self.routine(line.call))
            case t.TakeTurns():
                return _one_line(f"take turns{self.part('starting with', line.start)}{self.part('until', line.until)}")
            case t.Write():
                return _one_line(f"you may make up your own words for {self.phrase(line.piece)}")
            case t.PlayGame():
                return _one_line("set up and play one whole game")
            case t.End() if line.name.text == "repeat":
                return _one_line(f"stop repeating{self.part('and say', line.text)}")
            case t.End():
                verb = "cancel" if line.cancels else "end"
                return _one_line(f"{verb} the {self.routine(line.name)}{self.part('and say', line.text)}")
            case t.Needs():
                reason = f"; if not, the reason is {self.phrase(line.reason)}" if line.reason else ""
                return _one_line(f"only if {self.phrase(line.condition)}{reason}")
            case t.Label():
                return _one_line(f"the option reads {self.phrase(line.text)}")
            case t.Chance() | t.Choose() | t.Refuse() | t.Expect() | t.BadLine():
                return []
            case _:
                assert_never(line)

    def attempt(self, line: t.Attempt) -> list[Paragraph]:
        paragraphs = self.statement(line.first)
        for fallback in line.fallbacks:
            if paragraphs:
                paragraphs += self.under("If that gives you no option", fallback.body)
            else:  # a variant has removed what came before
                paragraphs += self.steps(fallback.body)
        return paragraphs

    def acting(self, line: t.As) -> str:
        who = self.phrase(line.players)
        if line.at_once:
            return f"With {'everyone' if who == 'the players' else who} acting at once, in secret"
        if who == "the players":
            return "With each player acting in turn"
        return f"With {who} acting, in turn if they are several"

    def branches(self, line: t.If) -> list[Paragraph]:
        """Words an `if`, working back from its end.

        A branch that does nothing gets a line only if a later branch does something.
        """
        if len(line.branches) == 1 and not self.steps(line.branches[0].body):
            return self.under(f"Unless {self.phrase(line.branches[0].condition)}", line.otherwise)
        later = self.under("Otherwise", line.otherwise)[::-1]
        for branch in reversed(line.branches):
            opening = f"{'If' if branch is line.branches[0] else 'Otherwise, if'} {self.phrase(branch.condition)}"
            own = self.under(opening, branch.body)
            if own or later:
                later += own or [Paragraph(f"{opening}, nothing changes.")]
        return later[::-1]

    def is_removed(self, call: t.Expr) -> bool:
        name = call.name if isinstance(call, t.Call) else call
        return isinstance(name, t.Name) and name.text in self.rules.removed

    def effect(self, line: t.Effect) -> str:
        phrase, part = self.phrase, self.part
        match line:
            case t.Let():
                return f"let {phrase(line.name)} be {phrase(line.value)}"
            case t.Set():
                return self.assignment(line)
            case t.Roll():
                return f"roll {listed(map(phrase, line.dice))}"
            case t.Pick() if line.question:
                return (
                    f"for {listed(map(phrase, line.names))}, from {phrase(line.source)}, ask: {phrase(line.question)}"
                )
            case t.Pick():
                return f"pick {listed(map(phrase, line.names))} at random from {phrase(line.source)}"
            case t.Deal():
                return f"deal {phrase(line.source)} in random order to {phrase(line.targets)}"
            case t.Shuffle():
                return f"shuffle {phrase(line.subject)}{part('into', line.into)}"
            case t.Show():
                return f"show {phrase(line.subject)}{part('to', line.audience)}"
            case t.Remove():
                return f"take {phrase(line.pieces)}{part('in', line.source)} out of play"
            case t.Draw():
                return f"draw {phrase(line.count or line.name) or 'one'} from {phrase(line.source)}{self.onto(line)}"
            case t.Move():
                return f"move {phrase(line.subject)}{part('from', line.source)}{self.onto(line)}"
            case t.Add():
                return f"add {phrase(line.pieces)}{self.onto(line)}"
            case t.Say():
                return f"say {phrase(line.text)}{part('to', line.audience)}"
            case _:
                assert_never(line)

    def onto(self, line: t.Draw | t.Move | t.Add) -> str:
        return self.part("under" if line.under else "to", line.destination)

    def assignment(self, line: t.Set) -> str:
        target, value, formula = self.phrase(line.target), self.phrase(line.value), line.value
        if (
            isinstance(formula, t.Arithmetic)
            and len(formula.terms) == 1
            and formula.first.span.text == line.target.span.text
        ):
            operator, amount = formula.terms[0].operator, self.phrase(formula.terms[0].operand)
            if operator is Operator.PLUS:
                return f"add {amount} to {target}"
            if operator is Operator.MINUS:
                return f"take {amount} from {target}"
        if not self.is_test(line.target):
            return f"set {target} to {value}"
        if isinstance(formula, t.Not) and formula.operand.span.text == line.target.span.text:
            return f"reverse whether {target}"
        outcomes = {"true": f"from now on, {target}", "false": f"it is no longer so that {target}"}
        return outcomes.get(value, f"from now on, {target} if until now {value}")


def when_offered(model: Model, action: str) -> str:
    """Words the conditions under which an action is offered. Returns "" if some line offers it with no condition."""
    phraser, found = Narrator(model.rules), list[str]()

    def search(block: t.Block, conditions: tuple[str, ...]) -> None:
        for line in block:
            if isinstance(line, t.Offer) and any(action in t.names_in(each) for each in line.actions):
                found.append(" and ".join(conditions))
            elif isinstance(line, t.If):
                search_branches(line, conditions)
            elif isinstance(line, t.Attempt):
                search_attempt(line, conditions)
            elif isinstance(line, t.For | t.As | t.Repeat):
                search(line.body, conditions)

    def search_branches(line: t.If, conditions: tuple[str, ...]) -> None:
        for branch in line.branches:
            search(branch.body, (*conditions, f"when {phraser.phrase(branch.condition)}"))
            conditions += (f"when {phraser.denial(branch.condition)}",)
        search(line.otherwise, conditions)

    def search_attempt(line: t.Attempt, conditions: tuple[str, ...]) -> None:
        search((line.first,), conditions)
        for place, fallback in enumerate(line.fallbacks):
            before = t.walk(evolve(line, fallbacks=line.fallbacks[:place]))
            offers = sorted((node for node in before if isinstance(node, t.Offer)), key=lambda offer: offer.span.start)
            tried = [phraser.routine(each) for offer in offers for each in offer.actions] or ["do anything else"]
            search(fallback.body, (*conditions, f"when you cannot {listed(tried, 'or')}"))

    for entry in model.rules.entries.values():
        for layer in (*entry.layers, *entry.additions):
            search(layer.body, ())
    return ", or ".join(found) if all(found) else ""
