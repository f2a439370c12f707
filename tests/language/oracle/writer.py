"""Writes formulas as a rule file, with round brackets only where the grammar needs them."""

import functools
import re
import textwrap
from typing import NamedTuple

from . import table
from .evaluator import PLAYERS
from .forms import HOLE

MODULUS = 99_991

# These levels say how tightly a form holds together. The lowest is for `some of` and `3 of`, which only follow `in`.
_DOMAIN, _OPEN, _NOT, _TEST, _SUM, _NEGATIVE, _ATOM = -1, 0, 3, 4, 5, 7, 8
_LEVELS = {"of": _DOMAIN, "or": 1, "and": 2, "not": _NOT, "+": _SUM, "-": _SUM, "*": 6, "/": 6}
_LEVELS |= dict.fromkeys(["is", "<", "<=", ">", ">="], _TEST)
_SLOT = re.compile(HOLE.pattern + r"|=(\d)")


@functools.cache
def _level(template):
    outline = _SLOT.sub("x", template.partition("\n")[0]).replace("is not", "is")
    while (shorter := re.sub(r'\([^()]*\)|\[[^][]*\]|"[^"]*"', "", outline)) != outline:
        outline = shorter
    words = outline.split()
    if words[:2] != ["some", "of"] and words[:1] and words[0] in ("if", "some", "every", "no", "each", "the"):
        return _OPEN
    return min((_LEVELS[word] for word in words if word in _LEVELS), default=_NEGATIVE if outline[:1] == "-" else _ATOM)


@functools.cache
def _needed(before, after):
    """Return the least level that a formula can have without brackets, between these two parts of a template."""
    if after.startswith(("'s", "[")) or before == "-":
        return _ATOM
    left = (before.split() or [""])[-1] if before.endswith(" ") else ""
    right = (after.split() or [""])[0] if after.startswith(" ") else ""
    if before.endswith(("$ in ", "for g in ")) and right not in ("to", "of"):
        return _DOMAIN
    needs = [_OPEN if not right else 1]
    if {left, right} & {"in", "of", "to"} or _LEVELS.get(right) == _TEST or before.endswith("is not "):
        needs.append(_SUM)
    if left in _LEVELS:
        needs.append(_LEVELS[left] + (left != "not"))
    return max(*needs, _LEVELS.get(right, _OPEN))


class _Speller:
    def __init__(self, prefix):
        self.prefix, self.declarations, self.count = prefix, [], 0

    def text(self, node):
        template, parts = node.form.template, [self.text(part) for part in node.parts]
        holes = iter(range(len(parts)))
        self.count += "@" in template
        own = f"{self.prefix}_{self.count}"

        def filled(slot):
            index = int(slot[3]) - 1 if slot[3] else next(holes)
            level = _level(node.parts[index].form.template)
            needed = _needed(template[: slot.start()], template[slot.end() :])
            if level == _DOMAIN:
                return parts[index] if needed == _DOMAIN else f"[group for group in {parts[index]}]"
            return parts[index] if level >= (_SUM if needed == _DOMAIN else needed) else f"({parts[index]})"

        text = _SLOT.sub(filled, template).replace("$", node.name).replace("@", own)
        formula, _, declaration = text.partition("\n")
        self.declarations += [declaration] * bool(declaration)
        return formula


class RuleFile(NamedTuple):
    text: str
    start: int  # The text from this offset on holds the formulas themselves.


def _digesting(formula, type):
    """Native code says nothing, so these lines fold a value into two figures. The second ignores a list's order."""
    item, _, shape = type.replace("small", "number").partition(" ")
    steps = [
        f"set digest = remainder(31 * digest + 1 + code, {MODULUS})",
        "set tally = tally + (code + 1) * (code + 1)",
    ]
    if shape:
        return [f"for item in {formula}:", *_indented([f"let code = {item}_code(item)", *steps])]
    return [f"let item = {formula}", f"let code = {item}_code(item)", *steps]


def digests(values, item):
    """Return the two figures that the lines of `_digesting` give for these values."""
    digest = tally = 0
    for code in (table.code(value, item.replace("small", "number")) for value in values):
        digest, tally = (31 * digest + 1 + code) % MODULUS, tally + (code + 1) ** 2
    return digest, tally


def _indented(lines):
    return [textwrap.indent(line, "  ") for line in lines]


def _picking(word, blocks):
    """Return the lines by which chance picks one of some blocks, unless there is only one."""
    if len(blocks) == 1:
        return blocks[0]
    lines = [f"pick {word}_picked in 0 to {len(blocks) - 1}", f"set {word} = {word}_picked"]
    for number, block in enumerate(blocks):
        lines += [f"if {word} is {number}:", *_indented(block)]
    return lines


def _formula(number, node, native):
    """Return the declarations that hold a formula, some that go with those, and the statements that report its value."""
    speller, type = _Speller(f"f{number}"), node.form.type
    text = speller.text(node)

    def report(formula, type):
        return _digesting(formula, type) if native else [f'say "{{{formula}}}"']

    if type == "property":
        return speller.declarations, [f"step {text}_step: do stir"], [f"do {text}_step", *report("true", "truth")]
    if type.startswith("offer "):
        *others, action = speller.declarations
        heading, need, effect = action.split("\n")
        action = "\n".join([heading, need, *_indented(report(node.name, type.removeprefix("offer "))), effect])
        return (
            [*others, action],
            [],
            [f"must {text}", "otherwise: " + ("set digest = -1" if native else 'say "No option"')],
        )
    return [*speller.declarations, f"rule f{number} = {text}"], [], report(f"f{number}", type)


def _table(words, worlds, constants):
    """Return the declarations that some words call for, with those that they call for in turn, and each world's setup."""
    inputs = {name: each for name, each in table.INPUTS.items() if words & set(each.words.split())}
    declarations = [text for key, text in table.DECLARATIONS.items() if words & set(key.split())]
    if constants:
        setups = []
        known = {name: each.constant(worlds[0][name]) for name, each in inputs.items() if each.constant}
        declarations += [f"rule {name} = {value}" for name, value in known.items()]
    else:
        setups = [[line for name, each in inputs.items() for line in each.setup(world[name])] for world in worlds]
        declarations += [each.declaration for each in inputs.values() if each.declaration]
    if "stir" in words:
        stirring = [each.stirring for each in inputs.values() if each.stirring]
        stirring += ["set crowned = heir"] * ("crowned" in words)
        declarations += ["step stir:", *_indented(stirring or ["set actor = actor"])]
    text = "\n".join([*declarations, *(line for lines in setups for line in lines)])
    more = table.words_in(re.sub("^piece ", "", text, flags=re.MULTILINE))
    return (declarations, setups) if more <= words else _table(words | more, worlds, constants)


def rule_file(formulas, worlds, native=False, constants=False):
    """Write a game in which chance picks a world and a formula. With `constants`, rules take the place of the inputs."""
    own, extras, blocks = zip(*(_formula(number, node, native) for number, node in enumerate(formulas)), strict=True)
    extras = [line for lines in extras for line in lines]
    play = ["as actor:", *_indented(_picking("which", blocks)), "end game"]
    words = table.words_in("\n".join([*(line for lines in own for line in lines), *extras, *play]))
    if words & {"active", "previous", "turn_number"}:
        play, words = ["if turn_number > waits:", *_indented(play)], words | {"waits"}
    declarations, setups = _table(words, worlds, constants)
    counters = ["digest", "tally"] * native + ["world"] * (len(worlds) > 1) + ["which"] * (len(formulas) > 1)
    lines = ['game "Formulas"', f"players {len(PLAYERS)} going {worlds[0]['going']}", *declarations, *extras]
    lines += [f"value {word} = 0" for word in counters]
    lines += [f"figure the_{word} = {word}" for word in counters if native]
    if setups:
        lines += ["setup:", *_indented(_picking("world", setups))]
    frame = "\n".join([*lines, "turn:", *_indented(play), "", ""])
    return RuleFile(frame + "".join(f"{line}\n" for lines in own for line in lines), len(frame))
