"""Keeps the facts that hold in many more games, and joins them into properties, with the best at catching mutants first."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from attrs import evolve, frozen

from gdl.diagnostics import GdlError
from gdl.keywords import ClaimKind
from gdl.model import Model
from gdl.syntax import tree as t

from ...engines.protocol import STATUS, TURNS, Job, Status
from ...engines.traces import apply_answer
from ...lowering.notices import Landmark
from ...runtime.compiled import CompiledGame, Files
from ...runtime.events import TURN
from ...runtime.match import stream
from ...studies.simulating import cores, local
from ..configurations import MOST, Configuration, configurations
from ..exploring import Progress
from ..mutation.mutants import Mutant, candidates
from ..shrinking import STUBBORN_TURNS, policies
from ..to_example.drafts import unused_name
from .facts import Fact, Observations, Topic, probes_for
from .probes import Probe, Probed, Series, dropping_unfit, random_games, root_for, watch
from .terms import terms_by_moment

_WATCHED_MOVES = 6_000  # with the fewest players, and again with the most
_BATCHES, _BATCH_NATIVE, _BATCH_REFERENCE = 36, 150, 1  # of bulk play at each table, and the games in each
_BULK_TURNS = 500_000  # at each table
_WORTH_A_PROCESS = 12  # mutants
_MOST_MUTANTS = 150
_MUTANT_MOVES = 2_000
_MOST_FACTS = 6  # in one property
_MOST_SUGGESTIONS = 25
_BROKEN = "not ({})"


@frozen
class Suggestion:
    line: str
    catches: int  # mutants that neither the file's own tests nor an earlier suggestion were seen to catch


def suggest(
    files: Files, players: int | None, settings: Mapping[str, str], seed: int, progress: Progress = lambda *_: None
) -> list[Suggestion]:
    """Return properties that always held, for rules that pass their tests."""
    tables = configurations(files, players, settings, seed, frozenset(), MOST)
    model = tables[0].game.model
    root, terms = root_for(files, model), terms_by_moment(tables[0].game)
    probes, runs = probes_for(terms), list[tuple[CompiledGame, dict[Probe, Series]]]()
    for count in dict.fromkeys([tables[0].players, max(each.players for each in tables)]):
        progress("Watching games", len(runs), 2)
        runs.append(watch(files, root, count, settings, probes, seed, _WATCHED_MOVES))
        probes = list(runs[0][1])
    facts = _confirmed(list(dict.fromkeys(Observations(terms, runs).facts())), root, tables, seed, progress)
    caught = _catches(facts, root, tables[0], seed, progress)
    said = _already_said(model)

    def is_worth_reading(fact: Fact) -> bool:
        """A fact that catches nothing new is kept only if it says what changes, and the file has nothing like it."""
        is_said = any({*fact.subjects} <= names for names in said[fact.moment.name])
        return bool(caught[fact]) or not (is_said or fact.topic in (Topic.RESULT, Topic.CASES))

    new = list(filter(is_worth_reading, facts))
    return list(_ranked(new, caught, model))[:_MOST_SUGGESTIONS]


def _probe(fact: Fact) -> Probe:
    return Probe(fact.moment, fact.formula)


def _confirmed(
    facts: list[Fact], root: str, tables: Sequence[Configuration], seed: int, progress: Progress
) -> list[Fact]:
    """Return the facts that hold in many games at every table. One that needs the usual settings says so."""
    for done, table in enumerate(sorted(tables, key=lambda each: each.settings != tables[0].settings)):
        progress("Trying what held in more games", done, len(tables))
        broken = _broken(facts, root, table, seed)
        changed = [name for name, value in table.settings.items() if tables[0].settings.get(name) != value]
        unless = [_differs(tables[0].game.model, name) for name in changed]
        excused = [evolve(each, unless=(*unless, *each.unless)) for each in facts if each in broken and unless]
        facts = [*(each for each in facts if each not in broken), *excused]
    return facts


def _differs(model: Model, name: str) -> str:
    """Return a condition that a setting is not as it is in this model."""
    setting = model.settings[name]
    if not setting.several:
        return f"{name} is not {setting.value}"
    words = setting.choices if setting.value == "all" else setting.value.split(",")
    others = [f"{word} is in {name}" for word in setting.choices if word not in words]
    return " or ".join([f"count({name}) is not {len(words)}", *others])


def _broken(facts: Sequence[Fact], root: str, table: Configuration, seed: int) -> set[Fact]:
    """Return the facts that do not load, or that some game at this table breaks."""

    def still_true(probed: Probed) -> set[Probe]:
        watching = Configuration(probed.files, table.players, table.settings, frozenset())
        return set(probed.probes) - probed.marked(_landmarks_in_bulk(watching, seed))

    held = dropping_unfit(table.files, root, [_probe(each) for each in facts], _BROKEN, still_true)
    return {each for each in facts if _probe(each) not in held}


def _landmarks_in_bulk(table: Configuration, seed: int) -> set[Landmark]:
    """Play games of every policy, and return the landmarks that they pass. Raises PlayError if the rules break down."""
    habits, reached, turns = policies(table.players), set[Landmark](), 0
    games = range(_BATCH_NATIVE if table.engine.is_native else _BATCH_REFERENCE)
    for number in range(_BATCHES):
        policy, limit = habits[number % len(habits)], table.game.model.turn_limit
        limit = limit if policy.is_random else min(limit, STUBBORN_TURNS)
        job = Job(stream(seed, "confirm", number).getrandbits(48), games, limit, policy, until=(Status.FAULT,))
        batch = table.engine.play(job)
        if batch.rows[-1, STATUS] == Status.FAULT:
            state = table.game.start()
            for answer in table.engine.trace(job, len(batch.rows) - 1):
                state = apply_answer(state, answer)[0]
        reached.update(batch.landmarks)
        if (turns := turns + int(batch.rows[:, TURNS].sum())) > _BULK_TURNS:
            break
    return reached


def _catches(
    facts: list[Fact], root: str, table: Configuration, seed: int, progress: Progress
) -> dict[Fact, set[Mutant]]:
    """Return the mutants that each fact catches, of those that the file's own properties miss."""
    mutants = candidates(table.files, table.players, table.settings) if facts else []
    mutants = stream(seed, "mutants").sample(mutants, min(len(mutants), _MOST_MUTANTS))
    caught: dict[Fact, set[Mutant]] = {each: set() for each in facts}
    files, probes = table.files.detached(), [_probe(each) for each in facts]
    with local(max(1, min(cores(), len(mutants) // _WORTH_A_PROCESS)), in_bulk=False) as workers:
        futures = [
            workers.executor.submit(_broken_by, each, files, root, probes, table.players, table.settings, seed)
            for each in mutants
        ]
        for done, (mutant, future) in enumerate(zip(mutants, futures, strict=True)):
            progress("Trying them on changed rules", done, len(mutants))
            broken = future.result()
            for fact in (each for each in facts if _probe(each) in broken):
                caught[fact].add(mutant)
    return caught


def _broken_by(
    mutant: Mutant, files: Files, root: str, probes: list[Probe], players: int, settings: Mapping[str, str], seed: int
) -> set[Probe]:
    """Return the probes that a mutant breaks, or none if it does not load or a test would fail anyway."""
    probed = Probed.of(mutant.applied_to(files), root, probes, _BROKEN)
    try:
        game = CompiledGame(probed.files, probed.files.model(players, settings), testing=True)
        emitted = {index for events in random_games(game, seed, _MUTANT_MOVES) for index, _ in events} - {TURN}
    except GdlError:
        return set()
    return probed.marked(game.lowered.meanings[index] for index in emitted)


def _already_said(model: Model) -> dict[str, list[set[str]]]:
    """Return, by moment, the names that each of the file's `always` properties speaks of, itself or through rules."""
    rules, said = model.rules, defaultdict(list)
    for entry in rules.entries.values():
        claim = entry.declaration
        if isinstance(claim, t.Claim) and claim.kind is ClaimKind.ALWAYS:
            used = (rules.entries[key] for key in rules.in_use(partial(operator.is_, claim)))
            names = t.names_in(*(layer for each in used for layer in each.layers))
            said[claim.moment.text if claim.moment else ""].append(names)
    return said


def _ranked(facts: list[Fact], caught: Mapping[Fact, set[Mutant]], model: Model) -> Iterator[Suggestion]:
    """Join the facts of one topic into a property. Each is the one that catches most of what is still uncaught."""
    topics: dict[tuple[object, ...], list[Fact]] = defaultdict(list)
    for fact in facts:
        topics[fact.moment, fact.topic, fact.unless, fact.text * (fact.topic is Topic.CONSERVED)].append(fact)
    covered, names = set[Mutant](), list[str]()

    def newly_caught(chosen: Sequence[Fact]) -> set[Mutant]:
        return set[Mutant]().union(*(caught[each] for each in chosen)) - covered

    def best_of(waiting: list[Fact]) -> list[Fact]:
        chosen: list[Fact] = []
        for _ in range(min(_MOST_FACTS, len(waiting))):
            left = (each for each in waiting if each not in chosen)
            chosen.append(max(left, key=lambda each: (len(newly_caught([*chosen, each])), len(caught[each]))))
        return [each for each in waiting if each in chosen]

    def worth(chosen: list[Fact]) -> tuple[int, bool, int]:
        return len(newly_caught(chosen)), chosen[0].topic is Topic.CONSERVED, sum(len(caught[each]) for each in chosen)

    while waiting := [each for each in topics.values() if each]:
        chosen, topic = max(((best_of(each), each) for each in waiting), key=lambda pair: worth(pair[0]))
        topic[:] = [each for each in topic if each not in chosen]
        names.append(unused_name(model.rules, _name_for(chosen[0]), names))
        yield Suggestion(_line(names[-1], chosen), len(newly_caught(chosen)))
        covered |= newly_caught(chosen)


def _name_for(fact: Fact) -> str:
    subject = fact.subjects[0] if fact.topic is Topic.CONSERVED else fact.moment.name or "everything"
    return f"{subject}_{fact.topic.value}"


def _line(name: str, facts: Sequence[Fact]) -> str:
    whole = evolve(facts[0], text=" and ".join(each.text for each in facts))
    return f"always {name}{whole.moment.words} = {whole.formula}"
