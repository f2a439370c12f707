"""Makes random, well-typed formulas and the values that they read, and writes them as a rule file would."""

import re

from .evaluator import BOARDS, COLORS, DIRECTIONS, DISCS, PLAYERS, SIZES, Disc, Node, Square

# A type is a name. `X list` is a list, and `X set` is one whose order the manual does not give.
DOMAINS = {
    "number": list(range(-7, 10)),
    "truth": [True, False],
    "size": SIZES,
    "color": COLORS,
    "direction": DIRECTIONS,
    "player": PLAYERS,
    "disc": DISCS,
    **BOARDS,
}
ITEMS = [type for type in DOMAINS if type != "truth"]
WHOLE_LISTS = {
    "size": "Size",
    "color": "Color",
    "direction": "Direction",
    "player": "players",
    "disc": "Disc",
    **{board: board for board in BOARDS},
}
# What formulas read. Those named `maybe` can be `none`.
INPUTS = {
    **{f"a_{type}": type for type in DOMAINS},
    **{f"maybe_{type}": type for type in ("number", "size", "player", "disc", "field")},
    "b_number": "number",
    "wide": "number",
    "tower": "disc list",
    "bag": "disc set",
}
_WIDE = [-1_000_000_000, -70_000, -1, 0, 2, 31_623, 65_536, 999_999_999, 1_000_000_000]


def random_inputs(rng):
    values = {}
    for name, type in INPUTS.items():
        if " " in type:
            values[name] = rng.choices(DISCS, k=rng.randint(0, 4))
        elif name.startswith("maybe") and rng.random() < 0.4:
            values[name] = None
        else:
            values[name] = rng.choice(_WIDE if name == "wide" else DOMAINS[type])
    return values


def literal(value):
    match value:
        case None | bool():
            return Node(str(value).lower())
        case int():
            return Node(str(value)) if value >= 0 else Node("-{}", (literal(-value),))
        case Disc():
            return Node("Disc({}, {})", (literal(value.color), literal(value.pips)))
        case Square(board="path"):
            return Node("path[{}]", (literal(value.column),))
        case Square():
            return Node("{}[{}, {}]", (Node(value.board), literal(value.column), literal(value.row)))
    if value in PLAYERS:
        return Node("{}[{}]", (Node("players"), literal(PLAYERS.index(value) + 1)))
    return Node(value)


def _forms(type, item):
    """The ways to make a type: each a form, and the types of its parts. `item` is a type for them to work on."""
    items = f"{item} list"
    if type.endswith(" list"):
        return _list_forms(type, type.removesuffix(" list"), items)
    if type.endswith(" set"):
        return _set_forms(type.removesuffix(" set"))
    if type.endswith(" lines"):
        board = "=" + type.removesuffix(" lines")
        straight = [("lines({}, {})", board, f"={length}") for length in (2, 3, 4)]
        return straight if board == "=path" else [*straight, ("{}'s rows", board), ("{}'s columns", board)]
    if type == "truth":
        return _truth_forms(item, items)
    own = f"{type} list"
    # To `the`, alike pieces are one only if they lie in one place, and the evaluator does not know where pieces lie.
    candidates = "=tower" if type == "disc" else own
    common = [
        ("if {} then {} else {}", "truth", type, type),
        ("if {} then {} else {}", "truth", type, "=none"),
        ("first({})", own),
        ("last({})", own),
        ("the $ in {} where {}", candidates, "truth"),
        ("the $ in {} with highest {}", candidates, "number"),
        ("{}[{}]", f"{type} plain", "small"),
    ]
    return common + 2 * _own_forms(type, item, items)


def _own_forms(type, item, items):
    ordered = [("min({})", f"{type} list"), ("max({})", f"{type} list")]
    ordered += [("min({}, {})", type, type), ("max({}, {})", type, type)]
    match type:
        case "number":
            sums = [(f"{{}} {sign} {{}}", type, type) for sign in "+-*//"] + [("remainder({}, {})", type, type)] * 2
            board = item if item in BOARDS else "field"
            return [
                *sums * 2,
                *ordered,
                *[(form, type) for form in ("-{}", "abs({})", "twice({})")],
                ("sum({})", "number list"),
                ("sum({}, {}, {})", type, type, type),
                ("count({})", items),
                ("count({})", f"{board} set"),
                ("count({})", "=bag"),
                ("count({})", f"{board} lines"),
                ("position({}, {})", item, items),
                ("{}'s pips", "disc"),
                ("{}'s column", "field"),
                ("{}'s row", "comb"),
                ("{}'s number", "path"),
                ("{} + 0", "path"),
            ]
        case "size":
            return ordered
        case "color":
            return [("{}'s color", "disc")]
        case "player":
            return [("{}'s left", type), ("{}'s right", type)]
        case "disc":
            return [("Disc({}, {})", "color", "small")]
        case "path":
            return [("path[{}]", "number"), ("{}'s arrow", type), ("toward({}, {})", type, "direction")]
        case "field" | "comb":
            return [("{}[{}, {}]", f"={type}", "small", "small"), *[("toward({}, {})", type, "direction")] * 2]
    return []


def _truth_forms(item, items):
    ordered = "size" if item == "size" else "number"
    unordered = f"{item} set" if item in BOARDS or item == "disc" else items
    return [
        *[(f"{{}} {sign} {{}}", ordered, ordered) for sign in ("<", "<=", ">", ">=")],
        *[(f"{{}} {word} {{}}", "truth", "truth") for word in ("and", "or", "is")],
        *[(f"{word} $ in {{}} has {{}}", items, "truth") for word in ("some", "every", "no")],
        ("not {}", "truth"),
        ("if {} then {} else {}", "truth", "truth", "truth"),
        ("{} is {}", item, item),
        ("{} is {}", item, "=none"),
        ("{} is not {}", item, item),
        ("{} is in {}", item, items),
        ("{} is in {}", item, unordered),
        ("{} is not in {}", item, items),
        ("{} is empty", f"{item} plain"),
        ("{} is even", "number"),
    ]


def _list_forms(type, item, other):
    forms = [
        ("[{}]", item),
        ("[{}, {}]", item, item),
        ("[{}, {}, {}]", item, item, item),
        ("{} + {}", type, type),
        ("{} - {}", type, type),
        ("{} + ({})", type, item),
        ("{} - ({})", type, item),
        ("{} * {}", "small", type),
        ("reverse({})", type),
        ("if {} then {} else {}", "truth", type, type),
        ("each $ in {} where {}", type, "truth"),
        ("each $ in {} with lowest {}", type, "number"),
        ("each $ in {0} where {1} with highest {2}", type, "truth", "size"),
        ("[{1} for $ in {0}]", other, item),
        ("[{2} for $ in {0} where {1}]", other, "truth", item),
    ]
    match item:
        case "number":
            own = [("[{} to {}]", "small", "small"), ("{}'s pips", "disc list"), ("{}'s row", "field list")]
            own.append(("[{1} for $ in {0}]", "field lines", "=0"))
        case "player":
            own = [("{}'s others", item), ("{}'s others", type), ("{}'s left", type)]
        case "color":
            own = [("{}'s color", "disc list")]
        case "field" | "comb" | "path":
            own = [("ray({}, {})", item, "direction"), ("each $ in {} where $ is in {}", f"={item}", f"{item} set")]
        case _:
            own = []
    return forms + 3 * own


def _set_forms(item):
    if item == "disc":
        return [("bag",)]
    return [
        ("{}'s neighbors", item),
        ("{}'s sides", item),
        ("{}'s sides", f"{item} list"),
        ("connected({}, {})", f"{item} list", f"{item} list"),
        *[("{}'s corners", f"={item}")] * (item == "comb"),
    ]


def formula(rng, type, depth, bound=()):
    """`bound` has the name and the type of each item that is in reach."""
    if type.startswith("="):
        return Node(type[1:])
    if type == "small":  # a number that is often good as a place, and that keeps a list short
        if rng.random() < 0.5:
            return literal(rng.randint(1, 3))
        return Node("remainder({}, {})", (formula(rng, "number", depth - 1, bound), literal(rng.choice([4, 4, 5, -3]))))
    if type.endswith(" plain"):  # a list that is not a board itself
        found = formula(rng, type.replace(" plain", " list"), depth, bound)
        return Node("reverse({})", (found,)) if found.form in BOARDS or found.form.startswith("if") else found
    if (depth <= 0 or rng.random() < 0.1) and not type.endswith((" set", " lines")):
        return _leaf(rng, type, bound)
    item = bound[-1][1] if bound and bound[-1][1] in ITEMS and rng.random() < 0.6 else rng.choice(ITEMS)
    form, *types = rng.choice(_forms(type, item))
    if "$" not in form:
        return Node(form, tuple(formula(rng, each, depth - 1, bound) for each in types))
    name, source = f"x{len(bound)}", formula(rng, types[0], depth - 1, bound)
    if types[0].endswith(" lines"):  # how many lines go through a square, which does not depend on their order
        square = formula(rng, "field", depth - 2, (*bound, (name, "line")))
        through = Node("each $ in {} where {}", (source, Node("{} is in {}", (square, Node(name)))), name)
        return Node("[{}]", (Node("count({})", (through,)),))
    inner = (*bound, (name, INPUTS.get(source.form, types[0]).removesuffix(" list").lstrip("=")))
    parts = [formula(rng, each, depth - 1, inner) for each in types[1:]]
    if "$ is in" in form:  # puts a set in the board's order
        return Node("each $ in {} where {}", (source, Node("{} is in {}", (Node(name), parts[0]))), name)
    return Node(form, (source, *parts), name)


def _leaf(rng, type, bound):
    if type.endswith(" list"):
        item = type.removesuffix(" list")
        if item == "disc" and rng.random() < 0.6:
            return Node("tower")
        if item in WHOLE_LISTS and rng.random() < 0.5:
            return Node(WHOLE_LISTS[item])
        return Node("[{}, {}, {}]", tuple(_leaf(rng, item, bound) for _ in range(3)))
    near = [name for name, each in bound if each == type]
    if near and rng.random() < 0.7:
        return Node(rng.choice(near))
    if rng.random() < 0.4:
        return literal(rng.choice(DOMAINS[type]))
    names = [name for name, each in INPUTS.items() if each == type]
    return Node(rng.choices(names, [4 if name.startswith(("a_", "b_")) else 1 for name in names])[0])


# How tightly each operator holds its parts. Brackets are written only where these call for them.
_LEVELS = {"or": 1, "and": 2, "is": 4, "<": 4, "<=": 4, ">": 4, ">=": 4, "+": 5, "-": 5, "*": 6, "/": 6}
_NOT, _SUM, _NEGATIVE, _ATOM = 3, 5, 7, 8


def _level(form):
    if form.startswith("{} "):
        return _LEVELS[form.split()[1]]
    if form.startswith(("if ", "some ", "every ", "no ", "each ", "the ")):
        return 0
    return {"not {}": _NOT, "-{}": _NEGATIVE}.get(form, _ATOM)


def _needed(node, index):
    """The least level that a part can have without brackets."""
    level = _level(node.form)
    if node.form.startswith("{} "):
        return level if index == 0 and level != _LEVELS["is"] else level + 1
    if re.match(r"\{\}['\[]", node.form) and index == 0:
        return _ATOM
    if (node.name and index == 0) or " to " in node.form:
        return _SUM
    return 1 if level in (0, _ATOM) else level


def written(node):
    parts = [
        written(part) if _level(part.form) >= _needed(node, index) else f"({written(part)})"
        for index, part in enumerate(node.parts)
    ]
    return node.form.replace("$", node.name).format(*parts)
