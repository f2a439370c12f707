"""Puts statements into words, as instructions to "you"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import assert_never

from gdl import keywords
from gdl import model as m
from gdl.analysis.walking import statements
from gdl.keywords import Operator
from gdl.model.types import NONE, PLAYER, TRUTH, List, Piece, container_of, item_type

from ..display.wording import plural
from .formulas import Reader
from .phrases import Bit, Grip, Phrase, headed, listing, noun_of, phrase, quoted, series, type_noun, variable_noun

_MOMENTS = {
    keywords.SETUP: "the set-up",
    keywords.PLAY: "play",
    keywords.TURN: "the turn",
    keywords.SERIES: "the match",
}
_AS_YOU = '"you" means that player'


def moment(key: str) -> str:
    """Return the words for a phase, step or action."""
    return _MOMENTS.get(key) or quoted(key)


def routine(reader: Reader, whole: m.Routine, params: Sequence[m.Var] = ()) -> list[Phrase]:
    """Word all the layers of a routine as one list of steps. `params` are the names that they all go by."""
    names, found = [reader.local(var) for var in params or whole.main.params], list[Phrase]()
    for at, layer in enumerate(whole.layers):
        steps = block(reader.given(layer.params, names), layer.body)
        found += _after(whole.layers[:at], steps) if layer in whole.after else steps
    return found


def _after(earlier: Sequence[m.Layer], steps: list[Phrase]) -> list[Phrase]:
    """Return steps that happen even if the layers before them were cut short, saying so if they can be."""
    inside = statements([layer.body for layer in earlier], offers=True)
    ended = sorted({each.name for each in inside if isinstance(each, m.End) and not each.cancels} - {keywords.PLAY})
    if not (ended and steps):
        return steps
    return [headed(phrase("then, even if ", series(list(map(moment, ended)), "or"), " has ended"), steps)]


def block(reader: Reader, lines: m.Block) -> list[Phrase]:
    found: list[Phrase] = []
    for at, line in enumerate(lines):
        if isinstance(line, m.DoBase):
            args = [reader.part(each) for each in line.args]
            found += block(reader.given(line.layer.params, args), line.layer.body)
            return found + _after([line.layer], block(reader, lines[at + 1 :]))
        if isinstance(line, m.Effect):
            found += [] if _is_left_out(reader, line) else [_effect(reader, line)]
        else:
            found += _control(reader, line)
    return found


def _is_left_out(reader: Reader, line: m.Effect) -> bool:
    """Return whether a line only keeps a tally for tests, or gives a name that a need has explained already."""
    if isinstance(line, m.Set):
        return reader.survey.is_bookkeeping(line.target.component)
    return isinstance(line, m.Let) and line.var.span in reader.agenda.lets


def _control(reader: Reader, line: m.Control) -> Iterator[Phrase]:
    match line:
        case m.If():
            yield from _branches(reader, line)
        case m.For():
            yield _for_each(reader, line)
        case m.As() | m.AtOnce():
            yield listing(_acting(reader, line), block(reader, line.body) or [Phrase("do nothing")])
        case m.Repeat():
            yield _repeat(reader, line)
        case m.Do() if line.routine.name == keywords.EFFECT:
            for effect in (
                each for each in statements([line.routine.main.body], offers=False) if isinstance(each, m.Do)
            ):
                if effect.routine.name in reader.survey.model.effects:
                    reader.agenda.add(effect.routine)
            yield phrase("carry out the effect of ", reader.part(line.args[0], Grip.SERIES), ", if it has one")
        case m.DoLater():
            given = phrase(" with ", series([reader.part(each) for each in line.args])) if line.args else Phrase("")
            what = (
                phrase("the effect of ", reader.part(line.args[0]))
                if line.name == keywords.EFFECT
                else phrase(quoted(line.name), " again", given)
            )
            yield phrase(
                f"when the {'effect' if line.name == keywords.EFFECT else quoted(line.name)} that is under way is over, and any that it asked for earlier, carry out ",
                what,
            )
        case m.Do():
            reader.agenda.add(line.routine)
            reader.agenda.called.add(line.routine.name)
            yield phrase(f"carry out {quoted(line.routine.name)}", _given(reader, line.routine.main.params, line.args))
        case m.DoBase():
            yield from block(reader, (line,))
        case m.Offer():
            yield from _offer(reader, line)
        case m.Attempt():
            yield from _attempt(reader, line)
        case m.TakeTurns():
            start: list[Bit] = [", starting with ", reader.part(line.start, Grip.SERIES)] if line.start else []
            until: list[Bit] = [", until ", reader.condition(line.until)] if line.until else []
            yield phrase("take turns", *start, *until, grip=Grip.LOOSE if until else Grip.TIGHT)
        case m.PlayGame():
            yield Phrase("set up and play one whole game")
        case m.EndRepeat():
            yield Phrase("stop repeating")
        case m.End() if line.cancels:
            yield Phrase(
                f"{moment(line.name)} is cancelled: what is done stays done, and the rest of it does not happen"
            )
        case m.End():
            yield Phrase("the game ends now" if line.name == keywords.PLAY else f"{moment(line.name)} ends here")
        case _:
            assert_never(line)


def _branches(reader: Reader, line: m.If) -> Iterator[Phrase]:
    """Word an `if`. A condition that needs a list of its own is a step by itself, with 'if so' after it."""
    opening, otherwise = "", line.otherwise
    for branch in line.branches:
        if (truth := reader.truth(branch.condition)) is None:
            condition, steps = reader.condition(branch.condition), block(reader, branch.body)
            if condition.points or condition.notes:
                yield phrase(f"{opening}check whether ", condition, grip=Grip.LOOSE)
                yield headed("if so", steps)
            else:
                yield headed(phrase(f"{opening}if ", condition), steps)
            opening = "otherwise, "
        elif truth:
            otherwise = branch.body
            break
    if steps := block(reader, otherwise):
        yield from [headed("otherwise", steps)] if opening else steps


def _for_each(reader: Reader, loop: m.For) -> Phrase:
    source, steps = loop.source, block(reader, loop.body)
    if isinstance(source, m.Filter) and source.var is loop.var and not reader.aside().for_which(source.body).points:
        return headed(phrase("for each ", reader.among(loop.var, source.source), reader.for_which(source.body)), steps)
    return headed(phrase("for each ", reader.among(loop.var, source)), steps)


def _acting(reader: Reader, line: m.As | m.AtOnce) -> Phrase:
    who = reader.part(line.players, Grip.SERIES)
    if line.players.type is PLAYER:
        return phrase(who, f" {'do' if who.is_plural else 'does'} the following, where {_AS_YOU}")
    how = "at the same time, without seeing what the others choose" if isinstance(line, m.AtOnce) else "in turn"
    return phrase("each of ", who, f" does the following {how}, where {_AS_YOU}")


def _repeat(reader: Reader, loop: m.Repeat) -> Phrase:
    times: list[Bit] = [" ", reader.part(loop.times), " times"] if loop.times else []
    until: list[Bit] = (
        [", but stop before any round if " if times else " until ", reader.clause(loop.until)] if loop.until else []
    )
    checked = ", which you check before each round" if until and not times else ""
    steps = block(reader, loop.body) or [Phrase("do nothing")]
    return listing(phrase("repeat the following", *times, *until, checked), steps)


def _given(reader: Reader, params: Sequence[m.Var], args: Sequence[m.Expr]) -> Phrase:
    pairs = []
    for var, arg in zip(params, args, strict=False):
        words, role = reader.part(arg, Grip.SUM), quoted(var.name) if var.type is TRUTH else f"the {variable_noun(var)}"
        pairs.append(words if words.text == role else phrase(words, f" as {role}"))
    return phrase(" with ", series(pairs)) if pairs else Phrase("")


def _offer(reader: Reader, offer: m.Offer) -> Iterator[Phrase]:
    if offer.actions and offer.actions[0].is_writing:
        yield phrase("you may make up your own words for ", reader.part(offer.actions[0].given[0]))
        return
    for action in offer.actions:
        reader.agenda.add(action)
    named = [phrase(quoted(each.name), _given(reader, each.params, each.given)) for each in offer.actions]
    mood = "may" if offer.optional else "must"
    asked: list[Bit] = (
        [", when asked ", reader.part(offer.prompt, Grip.SERIES)] if offer.prompt and reader.survey.is_exact else []
    )
    if len(named) > 1 and any(each.given for each in offer.actions):
        yield listing(phrase(f"you {mood} take one of these actions", *asked), named)
    elif named:
        yield phrase(f"you {mood} take {'one action:' if named[1:] else 'the action'} ", series(named, "or"), *asked)


def _attempt(reader: Reader, attempt: m.Attempt) -> Iterator[Phrase]:
    has_offered = False  # a variant may have removed all that a block offers
    for each in attempt.blocks:
        steps = block(reader, each)
        offers = [line for line in statements([each], offers=False) if isinstance(line, m.Offer)]
        yield from (
            [headed("only if the previous step offered no action that was allowed", steps)] if has_offered else steps
        )
        has_offered = has_offered or any(offer.actions for offer in offers)


def _effect(reader: Reader, line: m.Effect) -> Phrase:
    def part(formula: m.Expr) -> Phrase:
        return reader.part(formula, Grip.SERIES)

    def optional(link: str, formula: m.Expr | None) -> Phrase:
        return phrase(f" {link} ", part(formula)) if formula else Phrase("")

    match line:
        case m.Let() if line.var.type is TRUTH:
            return phrase(f"from here on, {quoted(line.var.name)} says ", reader.value(line.value))
        case m.Let():
            return phrase("let ", reader.local(line.var), " be ", reader.value(line.value))
        case m.SetLocal():
            return _assignment(reader, reader.local(line.var), line.var.name, line.value)
        case m.Set():
            return _set(reader, line)
        case m.Alter():
            return _alteration(reader, line)
        case m.Roll():
            return phrase("roll ", series([_target(reader, each) for each in line.dice]))
        case m.Pick() if line.question:
            return phrase(
                "to settle ", reader.local(line.var), " from ", part(line.source), f', ask: "{line.question}"'
            )
        case m.Pick():
            return phrase("pick ", reader.local(line.var), " at random from ", part(line.source))
        case m.Deal():
            return phrase("deal out ", part(line.source), " in random order, one to ", _target(reader, line.target))
        case m.MoveToken():
            return phrase("move ", _target(reader, line.token), " to ", part(line.square))
        case m.Move():
            return phrase("move ", _pieces(reader, line.pieces), optional("from", line.source), _onto(reader, line))
        case m.Add():
            return phrase("bring ", part(line.pieces), " into play, and put that", _onto(reader, line, "in"))
        case m.Remove():
            return phrase("take ", _pieces(reader, line.pieces), optional("from", line.source), " out of play")
        case m.Draw():
            return _draw(reader, line)
        case m.Pass():
            opening = 'all at one moment, with each player as "you", move '
            return phrase(opening, _pieces(reader, line.pieces), _onto(reader, line))
        case m.Shuffle(pieces=pieces, on_top=True) if pieces:
            return phrase("shuffle ", _pieces(reader, pieces), ", and put that on top of ", part(line.stack))
        case m.Shuffle() if line.pieces:
            return phrase("shuffle ", _pieces(reader, line.pieces), " into ", part(line.stack))
        case m.Shuffle():
            return phrase("shuffle ", part(line.stack))
        case m.Show():
            return phrase(
                "show ", part(line.subject), optional("to", line.audience) if line.audience else " to everyone"
            )
        case m.Say():
            return phrase("announce", optional("only to", line.audience), ": ", reader.value(line.text))
        case _:
            assert_never(line)


def _pieces(reader: Reader, formula: m.Expr) -> Phrase:
    return phrase("everything in " if container_of(formula.type) else "", reader.part(formula, Grip.SERIES))


def _onto(reader: Reader, line: m.Move | m.Pass | m.Add | m.Draw, link: str = "to") -> Phrase:
    place = line.destination.place
    if line.destination.under:
        link = "under"
    elif isinstance(container_of(place.type), m.Stack):
        link = "onto the top of"
    elif link == "in" and not container_of(place.type):
        link = "on"
    return phrase(f" {link} ", reader.part(place, Grip.SERIES))


def _draw(reader: Reader, draw: m.Draw) -> Phrase:
    assert isinstance(held := draw.source.type, List)
    source, noun = reader.part(draw.source), type_noun(held.item)
    is_random = isinstance(held.container, m.Pile)
    if draw.count:
        way = " at random from " if is_random else " one by one from the top of "
        return phrase("move ", reader.part(draw.count), f" {plural(noun)}{way}", source, _onto(reader, draw))
    once = phrase(
        f"move a random {noun} from " if is_random else f"move the top {noun} of ", source, _onto(reader, draw)
    )
    return phrase(once, ", and call it ", reader.local(draw.var)) if draw.var and draw.var.name else once


def _target(reader: Reader, target: m.Target) -> Phrase:
    """Word what a statement writes to."""
    if target.var and target.owners and target.ref.owner and isinstance(target.owners, m.FlatMap):
        return phrase(f"every {noun_of(target.component.name)} of ", reader.part(target.owners.source))
    if target.var and target.owners:
        return reader.part(m.Map(target.ref.span, List(target.ref.type), target.var, target.owners, target.ref))
    return reader.component(target.ref)


def _set(reader: Reader, line: m.Set) -> Phrase:
    target, value = line.target, line.value
    if isinstance(target.component, m.Token):
        has_arrows = any(isinstance(each, m.Board) and each.arrows for each in reader.survey.model.components)
        arrows = ", and do not follow any arrow from there" if has_arrows else ""
        return phrase("put ", _target(reader, target), " on ", reader.part(value, Grip.SERIES), arrows)
    if target.component.holds is not TRUTH:
        return _assignment(reader, _target(reader, target), target.ref.span.text, value)
    inner = reader
    if target.var and target.owners:
        inner = reader.given([target.var], [phrase("each of ", reader.part(target.owners))])
    subjects = [] if isinstance(target.owners, m.FlatMap) else inner.subjects(target.ref)
    about = phrase(" of ", series(subjects)) if subjects else Phrase(" everywhere" if target.owners else "")
    return _flagging(reader, target.component.name, about, value)


def _flagging(reader: Reader, name: str, about: Phrase, value: m.Expr) -> Phrase:
    if isinstance(value, m.Const):
        return phrase(f"make {quoted(name)} {'true' if value.value else 'false'}", about)
    made = phrase(f"make {quoted(name)} true", about, " if the following is so, and false if not: ")
    return phrase(made, reader.condition(value), grip=Grip.LOOSE)


def _alteration(reader: Reader, line: m.Alter) -> Phrase:
    assert isinstance(type := item_type(line.pieces.type), Piece)
    trait, pieces = type.sort.parts[line.index], reader.part(line.pieces)
    if isinstance(line.pieces.type, List):
        pieces = phrase(f"each {type_noun(type)} in ", pieces)
    if trait.type is TRUTH:
        return _flagging(reader, trait.name, phrase(" of ", pieces), line.value)
    return _assignment(
        reader, pieces.owning(noun_of(trait.name)), f"{line.pieces.span.text}'s {trait.name}", line.value
    )


def _assignment(reader: Reader, target: Phrase, written: str, value: m.Expr) -> Phrase:
    """Word a change of a value. `written` is how the rule file names it, by which a sum shows itself to be an increase."""
    match value:
        case m.Const() if value.value == NONE:
            return phrase("clear ", target)
        case m.Local(var=m.Var(name="")):  # what the line before has drawn
            return phrase("that is now ", target)
        case m.Arithmetic(first=first, terms=[m.Term(operator=Operator.PLUS) as term]) if first.span.text == written:
            return phrase("add ", reader.part(term.operand, Grip.SUM), " to ", target)
        case m.Arithmetic(first=first, terms=[m.Term(operator=Operator.MINUS) as term]) if first.span.text == written:
            return phrase("subtract ", reader.part(term.operand, Grip.SUM), " from ", target)
    return phrase("change ", target, " to ", reader.value(value))


def when_offered(reader: Reader, action: str) -> str:
    """Word the conditions under which an action is offered. Return "" if there are none, or they do not fit a line."""
    found: list[list[Phrase]] = []

    def search(lines: m.Block, conditions: list[Phrase]) -> None:
        for line in lines:
            match line:
                case m.Offer() if any(each.name == action for each in line.actions):
                    found.append(conditions)
                case m.If():
                    rest = conditions
                    for branch in line.branches:
                        search(branch.body, [*rest, phrase("when ", reader.condition(branch.condition))])
                        rest = [*rest, phrase("when ", reader.condition(branch.condition, denied=True))]
                    search(line.otherwise, rest)
                case m.Attempt():
                    for at, each in enumerate(line.blocks):
                        search(each, [*conditions, _when_stuck(line.blocks[:at])] if at else conditions)
                case m.For() | m.As() | m.AtOnce() | m.Repeat():
                    search(line.body, conditions)
                case m.DoBase():
                    search(line.layer.body, conditions)

    for each in reader.survey.routines:
        for layer in each.layers:
            search(layer.body, [])
    if not all(found) or any(part.points or part.notes for parts in found for part in parts):
        return ""
    return ", or ".join(dict.fromkeys(" and ".join(part.text for part in parts) for parts in found))


def _when_stuck(blocks: Sequence[m.Block]) -> Phrase:
    offers = sorted(
        (line for line in statements(blocks, offers=False) if isinstance(line, m.Offer)),
        key=lambda line: line.span.start,
    )
    tried = list(dict.fromkeys(noun_of(action.name) for offer in offers for action in offer.actions))
    return phrase("when you cannot ", series(tried or ["do anything else"], "or"))
