"""Puts statements into a rulebook's words."""

from __future__ import annotations

from attrs import frozen

from gdl.diagnostics import listed
from gdl.model import Model
from gdl.syntax import tree as t

from ..display.wording import sentence
from .formulas import Phraser


@frozen
class Paragraph:
    text: str
    under: tuple[Paragraph, ...] = ()


class Narrator(Phraser):
    def steps(self, block: t.Block) -> tuple[Paragraph, ...]:
        return tuple(paragraph for statement in block for paragraph in self.statement(statement))

    def under(self, opening: str, block: t.Block) -> list[Paragraph]:
        inner = self.steps(block)
        if len(inner) == 1 and not inner[0].under:
            return [Paragraph(f"{opening}, {inner[0].text[0].lower()}{inner[0].text[1:]}")]
        return [Paragraph(f"{opening}:", inner)] if inner else []

    def statement(self, line: t.Stmt) -> list[Paragraph]:
        match line:
            case t.If():
                return self.branches(line, "If")
            case t.For(source=t.Comprehension(form="each", name=name)) if name is line.name:
                return self.under(f"For {self.phrase(line.source)}", line.body)
            case t.For():
                return self.under(f"For each {self.among(line.name, line.source)}", line.body)
            case t.As():
                return self.under(self.acting(line), line.body)
            case t.Repeat():
                bounds = [f"{self.phrase(line.times)} times"] if line.times else []
                bounds += [f"until {self.phrase(line.until)}"] if line.until else []
                return self.under(sentence(" or ".join(bounds)) or "Again and again", line.body)
            case t.Attempt():
                if first := self.statement(line.first):
                    return [*first, *self.under("If that gives you no option", line.otherwise)]
                return list(self.steps(line.otherwise))
            case t.Offer():
                actions = [self.deed(each) for each in line.actions if not self.removed(each)]
                mood = "may" if line.optional else "must"
                return [Paragraph(f"You {mood} {listed(actions, 'or')}.")] if actions else []
        assert isinstance(line, t.Command)
        words = self.command(line)
        return [Paragraph(f"{sentence(words)}.")] if words else []

    def acting(self, line: t.As) -> str:
        who = self.phrase(line.players)
        if line.at_once:
            return f"For {'everyone' if who == 'the players' else who} at once, in secret"
        if who == "the players":
            return "For each player in turn"
        return f"For each of {who} in turn" if isinstance(line.players, t.Name) and who.endswith("s") else f"As {who}"

    def branches(self, line: t.If, opening: str) -> list[Paragraph]:
        condition = self.phrase(line.condition)
        first = self.under(f"{opening} {condition}", line.then)
        following = line.otherwise[0] if line.otherwise else None
        if isinstance(following, t.If) and following.span.text.startswith("else"):
            rest = self.branches(following, "Otherwise, if")
        elif not first and opening == "If":
            return self.under(f"Unless {condition}", line.otherwise)
        else:
            rest = self.under("Otherwise", line.otherwise)
        if rest and not first:
            first = [Paragraph(f"{opening} {condition}, nothing changes.")]
        return [*first, *rest]

    def removed(self, call: t.Expr | None) -> bool:
        name = call.name if isinstance(call, t.Call) else call
        return isinstance(name, t.Name) and name.text in self.book.removed

    def command(self, line: t.Command) -> str:
        """Announcements and labels are left out: they tell of the rules, and are not rules themselves."""
        if line.verb == "do":
            return "" if self.removed(line.operands[0]) else self.deed(line.operands[0])
        words, way = [self.phrase(each) for each in line.operands], "under" if line.under else "to"

        def part(opening: str, at: int) -> str:
            return f" {opening} {words[at]}" if words[at] else ""

        match line.verb:
            case "let":
                return f"let {words[0]} be {words[1]}"
            case "set":
                return self.assignment(line, *words)
            case "roll":
                return f"roll {listed(words)}"
            case "pick":
                return f"pick {listed(words[:-1])} at random from {words[-1]}"
            case "deal":
                return f"deal {words[0]} in random order to {words[1]}"
            case "shuffle":
                return f"shuffle {words[0]}{part('into', 1)}"
            case "show":
                return f"show {words[0]}{part('to', 1)}"
            case "remove":
                return f"take {words[0]}{part('in', 1)} out of play"
            case "draw":
                return f"draw {words[0] or words[3] or 'one'} from {words[1]} {way} {words[2]}"
            case "move":
                return f"move {words[0]}{part('from', 1)} {way} {words[2]}"
            case "add":
                return f"add {words[0]} {way} {words[1]}"
            case "take turns":
                return f"take turns{part('starting with', 0)}{part('until', 1)}"
            case "end" if line.operands[0]:
                return f"end the {self.deed(line.operands[0])}"
            case "needs":
                return f"only if {words[0]}"
        return ""

    def assignment(self, line: t.Command, target: str, value: str) -> str:
        written, formula = line.operands
        assert written
        if isinstance(formula, t.Operation) and formula.operands[0].span.text == written.span.text:
            amount = self.phrase(formula.operands[-1])
            if formula.operator in ("+", "-"):
                return f"add {amount} to {target}" if formula.operator == "+" else f"take {amount} from {target}"
        if not self.is_test(written):
            return f"set {target} to {value}"
        if formula and formula.span.text == f"not {written.span.text}":
            return f"reverse whether {target}"
        outcomes = {"true": f"from now on, {target}", "false": f"it is no longer so that {target}"}
        return outcomes.get(value, f"from now on, {target} if until now {value}")


def when_offered(model: Model, action: str) -> str:
    """The conditions around the places that offer an action, or nothing if one has none."""
    phraser, found = Narrator(model.book), list[str]()

    def search(block: t.Block, conditions: tuple[str, ...]) -> None:
        for line in block:
            if isinstance(line, t.Offer) and any(t.mentions(each, action) for each in line.actions):
                found.append(" and ".join(conditions))
            elif isinstance(line, t.If):
                condition = phraser.phrase(line.condition)
                search(line.then, (*conditions, f"when {condition}"))
                search(line.otherwise, (*conditions, f"when {phraser.denial(line.condition)}"))
            elif isinstance(line, t.Attempt):
                offers = [node for node in t.walk(line.first) if isinstance(node, t.Offer)]
                tried = [phraser.deed(each) for offer in offers for each in offer.actions] or ["do anything else"]
                search((line.first,), conditions)
                search(line.otherwise, (*conditions, f"when you cannot {listed(tried, 'or')}"))
            elif isinstance(line, t.For | t.As | t.Repeat):
                search(line.body, conditions)

    for entry in model.book.entries.values():
        for layer in (*entry.layers, *entry.additions):
            search(layer.body, ())
    return ", or ".join(found) if all(found) else ""
