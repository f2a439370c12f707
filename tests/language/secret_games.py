"""A Hypothesis strategy for rule files in which secrets pass through every word of the language.

A file has some *episodes*. In each, another player comes by a secret number from 1 to 3 (the source), works something
out from it (the lenses), passes that along (the carrier) and puts it in a secret place (the sink). Between episodes come
other statements, and a choice for the first seat whose texts read secrets. Whatever all can see, such as the size of a
pile, is the same whatever the number is, so the first seat must get the same from every playing.

A line that ends in `# open` brings the same roll or choice in every playing. In a fragment, `N` is the episode's number.
"""

import re
import tempfile
import textwrap
from pathlib import Path

from hypothesis import strategies as st

from gdl.interpreter import Game

PLACES = """game "Leaks"
format 3
players 3 going left
kind Side = heads, tails
setting most in 3 to 4 = 3
piece Card(n in 1 to 3) called "card {n}" drawn as card
piece Joker of Card
piece Man(n in 1 to 3)
piece Stone
piece Note(text, n in 1 to 3) from ["(blank)", 1], ["(blank)", 1], ["Pass", 2]
kind Trade = smith, miller, carter
piece Guild(n in 1 to 3, trades in some of Trade) from [1, [smith]], [2, [carter, smith]], [3, []]
piece Ticket(spot in towns)
piece Relic(n in 1 to 3, worn = false, cracks in 0 to 3 = 0)
piece Tile(north in 1 to 3, east in 1 to 3, south in 1 to 3, west in 1 to 3)
board path = track 1 to 3 in rows of 3
board slope = track 1 to 6
arrows down on slope = 4 -> 1, 5 -> 2, 6 -> 3
board field of Stone = grid 3 by 3
board comb = hex 4 by 3 without square where square's column is 4
board towns = map "Ash" at "a1", "Elm" at "b1", "Oak" at "c1"
board hills = hexagon 2
board sites = corners of hills
board tracks = edges of hills
links roads on towns = ["Ash", "Elm", "Oak"]
deck cards of Card = 9 * all refilled from spare
hidden pile spare of Card
hidden pile box of Card = 9 * all
hidden stack heap of Card = all
hidden pile notes of Note = 6 * all
hidden pile tickets of Ticket = all
hidden stack crypt of Relic = all
hidden token ghost on slope = 1 during rest
hidden value key in 1 to 3 = 1
hidden value passing in 1 to 3 = 1 during rest
pile market of Card = 9 * all
die dice = 1 to 3
value small in 0 to 1 = 0
value tally = 0
each player:
  private pile hand of Card = 9 * all
  private pile laid of Card = Card(2)
  private stack tower of Card = Card(3), Card(1)
  hidden stack reserve of Card = 3 * all
  private pile pad of Note
  private stack guilds of Guild = Guild[1]
  private pile relics of Relic = all
  private stack shrine of Relic = Relic(1)
  private value plan in 1 to 3 = 1
  hidden value role in 1 to 3 = 1
  private value marks[1 to 3] = 0
  private die cup = 1 to 3
  private token spy on slope = 1
  private board land of Man = grid 9 by 2
each square in path:
  hidden value mine = 0
rule same(number) = 4 - (4 - number)
rule odd(number) = remainder(number, 2) is 1
rule onward(square, most_rows) = each other in square's sides where other's row <= most_rows
step rest: set passing = 1
action idle: label "Idle"
step show_all:
  show key
  show passing
  show box
  show heap
  show cards
  show notes
  show tickets
  show crypt
  show ghost
  show path's mine
  as players:
    show my plan
    show my role
    show my marks
    show my cup
    show my spy
    show my hand
    show my laid
    show my tower
    show my reserve
    show my land
    show my pad
    show my guilds
    show my relics
    show my shrine
"""

# Each gives a number from 1 to 3 that depends on X.
LENSES = [
    "same(X)",
    "abs(-X)",
    "X * 2 / 2",
    "remainder(X, 3) + 1",
    "if X is odd then 1 else 2",
    "if X < 2 or X >= 3 and not X > 3 then 3 else 1",
    "if X is not in [1, 2] then 1 else 3",
    "min(X, 2)",
    "max([X] + [2])",
    "sum(X * [1])",
    "count([1 to 3] - [1 to X]) + 1",
    "first(reverse([1 to X]))",
    "last(sorted([X, 1]))",
    "position(X, [3, 2, 1])",
    "[3, 1, 2][X]",
    "the i in [1 to 3] where i is X",
    "first(each i in [1 to 3] with lowest abs(i - X))",
    "the i in [1 to X] with highest i",
    "count(each i in [1 to 3] while i <= X)",
    "sum(1 for i in [1 to 3] where i <= X)",
    "if (some i in [1, 2] has i is X) then 1 else 2",
    "if (every i in [X] is odd) then 1 else 2",
    "if (no pair in 2 of [1 to 3] has sum(pair) is X) then 1 else 2",
    "if (some few in some of [1, 1] has sum(few) is X) then 1 else 2",
    "if [2 to X] is empty then 1 else 2",
    "count(leftovers([1, 2, 3], [[1, X]], [1, 1, 1]))",
    "remainder(fingerprint(X, active, previous, turn_number, over, winners), 3) + 1",
    "Card(X)'s n",
    "count(Guild[X]'s trades) + 1",
    "if carter is in Guild[X]'s trades then 1 else 2",
    "Ticket(towns[X, 1])'s spot's column",
    "if (if X is 1 then Joker else Card(X)) is Joker then 2 else 1",
    "position(if X is 1 then heads else tails, Side)",
    "players[X]'s left's right's seat",
    "first(players[X]'s others)'s seat",
    "path[X]'s number",
    "slope[X + 3]'s arrow's number",
    "field[X, 1]'s column",
    "field[1, X]'s row",
    "field's rows[X][1]'s row",
    "field's columns[X][1]'s column",
    "field's diagonals[1][X]'s column",
    "field's corners[X]'s column",
    "lines(field, 3)[X][1]'s row",
    "count(field[X, 1]'s sides)",
    "min(count(comb[X, 1]'s neighbors), 3)",
    "count(towns[X, 1]'s neighbors)",
    "toward(field[X, 1], north)'s column",
    "count(ray(field[X, 1], east)) + 1",
    "count(connected(field[1, 1], [field[i, 1] for i in [1 to X]]))",
    "players[X]'s land[1, 1]'s owner's seat",
    "count(distinct([1 to X] + [1]))",
    "count([j for i in [1 to 3] for j in [1 to X] where j is i])",
    "if [X, 1] is [2, 1] then 1 else 2",
    "side(turned(Tile(1, 2, 3, 1), X), north)",
    "side(Tile(1, 2, 3, 1), opposite([north, east, south][X]))",
    "count(sites[X, 1]'s hills)",
    "count(sites[X, 1]'s tracks)",
    "count(connected(field[1, 1], onward(X))) / 3",
    "distance(field[1, 1], field[X, 1], sides) + 1",
    "min(longest_path([path[i] for i in [1 to X]], neighbors), 3)",
]

# Each stows X in a value, so it can also be skipped without anyone seeing.
VALUE_SINKS = [
    "set my plan = X",
    "set key = X",
    "set passing = X",
    "set my marks[X] = 1",
    "set path[X]'s mine = 1",
    "set players[X]'s role = 3",
    "move my spy to X + 3",
    "move ghost to X + 3",
    "set my marks = [X, 1, 2]",
    "set players[1]'s others' marks[X] = 2",
    "deal [X, X] to players[1]'s others' plan",
]
PIECE_SINKS = [
    "add Card(X) to my laid",
    "add Card(X) under my tower",
    "add Card(X) to box",
    "add Guild[X] to my guilds",
    "add Ticket(towns[X, 1]) to tickets",
    "add Card(X) to heap",
    "add Man(X) to my land[N, 1]",
    "move Card(X) from my hand to my laid",
    "move Card(X) from my hand to my tower",
    "move Card(X) from my hand under heap",
    "move Card(X) from my hand to box",
    "move Card(X) from box to my laid",
    "move Card(X) from cards to my laid",
    "move my reserve[X] to my laid",
    "move first(each one in my hand where one's n is X) to my laid",
    "remove Card(X) from my hand",
    "shuffle first(each one in my hand where one's n is X) into cards",
    "set my land[9, 2]'s piece's n = X",
    "set my tower's top's n = X",
    "set my reserve[X]'s n = 2",
    "set my laid's n = X",
    "set my relics' cracks = X",
    "set my shrine's top's cracks = X",
    "set crypt[X]'s worn = true",
    "set first(each one in my relics where one's n is X)'s worn = true",
    "add Relic(X) to my shrine",
    "shuffle first(each one in my hand where one's n is X) onto heap",
    "set first(each one in my hand where one's n is X)'s n = 2",
]
SHARED = (
    "key",
    "passing",
    "path",
    "box",
    "tickets",
    "crypt",
    "ghost",
    "heap",
    "cards",
    "deal",
    "players",
)  # which a sealed block cannot change

SPELL = "\n---\npiece Spell_N(n in 1 to 3)\n"  # Each episode has its own pieces with effects.

# Each takes `x` to a sink, which is given the formula in brackets. After `---` come the declarations that it needs.
CARRIERS = [
    "SINK(x)",
    "let y = 4 - x\nSINK(y)",
    "let y = 1\nset y = x\nSINK(y)",
    "let y = 0\nrepeat x times: set y = y + 1\nSINK(y)",
    "let y = 1\nrepeat until y is x: set y = y + 1\nSINK(y)",
    "let y = 0\nrepeat:\n  set y = y + 1\n  if y is x: end repeat\nSINK(y)",
    "let y = 1\nif x is 2: set y = 3\nSINK(y)",
    "let y = 1\nfor z in [1 to 3] where z <= x: set y = z\nSINK(y)",
    "if x is 1: SINK(1)\nelse if x is 2: SINK(2)\nelse: SINK(3)",
    "for z in [1 to 3] where z is x: SINK(z)",
    "for z in [1 to 3]:\n  if z is x: SINK(z)",
    "let ys = [x, x]\nSINK(max(ys))",
    "as me: SINK(x)",
    "do stow_N(x)\n---\nstep stow_N(w): SINK(w)",
    "do stow_N(x)\n---\nstep stow_N(w):\n  if w is 1:\n    SINK(1)\n    end stow_N\n  SINK(2)",
    "do stow_N(x)\n---\nstep stow_N(w):\n  if w is 1:\n    SINK(1)\n    cancel stow_N\n  SINK(2)",
    "do stow_N(x)\n---\nstep stow_N(w): do rest\nafter stow_N(w): SINK(w)",
    "do stow_N(x)\n---\nstep stow_N(w): do rest\nbefore stow_N(w): SINK(w)",
    "do stow_N(x, 0)\n---\nstep stow_N(w, round):\n  if round is 0: do stow_N(w, 1) later\n  else: SINK(w)",
    'do stow_N(x, "Done.")\n---\nstep stow_N(w, words):\n  SINK(w)\n  say words',
    f"do effect(Spell_N(x)){SPELL}effect cast_N(spell in Spell_N):\n  let w = spell's n\n  SINK(w)",
    f"do effect(Spell_N(x)){SPELL}effect low_N(spell in [Spell_N(1)]): SINK(1)\n"
    "effect high_N(spell in Spell_N - Spell_N(1)): SINK(2)",
    f"do effect(Spell_N(x)){SPELL}effect low_N(spell in [Spell_N(1)]): do effect(Spell_N(3)) later\n"
    "effect high_N(spell in Spell_N - Spell_N(1)):\n  let w = spell's n\n  SINK(w)",
    *(
        f"do stow_N(x){SPELL}each player:\n  {sight}pile wards_N of Spell_N = Spell_N(1)\nstep stow_N(w): do rest\n"
        f"effect ward_N(spell in Spell_N) {side} stow_N(w) from my wards_N: SINK(w)"
        for sight, side in [("", "before"), ("private ", "after")]
    ),
    "must confirm_N(x)\n---\naction confirm_N(w): SINK(w)",
    'must confirm_N(x)\notherwise: say "Never."\n---\naction confirm_N(w):\n  needs afterwards(w > 0)\n  SINK(w)',
]
SKIPPING_CARRIERS = [
    "if x is 1: SINK(2)",
    "repeat x - 1 times: SINK(2)",
    "for z in [2 to x]: SINK(z)",
    f"do effect(Spell_N(x)){SPELL}effect low_N(spell in [Spell_N(1)]): SINK(2)",
    "do stow_N(x)\n---\nstep stow_N(w):\n  SINK(w)\n  if w > 1: do stow_N(w - 1) later",
    "do stow_N(x)\n---\nstep stow_N(w):\n  if w is 1: end stow_N\n  SINK(2)",
    "do stow_N(x)\n---\nstep stow_N(w):\n  if w is 1: cancel stow_N\n  SINK(2)",
    "let y = 0\nrepeat:\n  set y = y + 1\n  if y is x: end repeat\n  SINK(y)",
    "do stow_N(x)\n---\nstep stow_N(w):\n  for z in [1 to 3]:\n    SINK(z)\n    if z is w: end stow_N",
]

# Each gives `x` to BODY, for the player WHO.
SOURCES = [
    "as WHO:\n  pick x in [1 to 3]\n  BODY",
    'as WHO:\n  pick picked in Card asking "Which?"\n  let x = picked\'s n\n  BODY',
    "as WHO:\n  pick picked in my hand\n  let x = picked's n\n  BODY",
    "as WHO:\n  draw from cards to my laid as drawn\n  let x = drawn's n\n  BODY",
    "as WHO:\n  draw from box to my tower as drawn\n  let x = drawn's n\n  BODY",
    "as WHO:\n  pick picked in Guild\n  let x = count(picked's trades) + 1\n  BODY",
    "as WHO:\n  pick picked in Ticket\n  let x = picked's spot's column\n  BODY",
    "as WHO:\n  roll my cup\n  let x = my cup\n  BODY",
    "as WHO:\n  deal [1 to 3] to players[1]'s others' plan\n  let x = my plan\n  BODY",
    "as WHO:\n  let x = my plan\n  BODY",
    "as WHO: must act_N\n---\naction act_N(x in 1 to 3):\n  BODY",
    "as WHO: must act_N\n---\naction act_N(held in my hand):\n  let x = held's n\n  BODY",
    "as WHO: must act_N\n---\naction act_N(two in 2 of [1 to 3]):\n  let x = sum(two) - 2\n  BODY",
    "as WHO: must act_N\n---\naction act_N(x in 1 to 3, u in [2]) part by part:\n  BODY",
    "as WHO: must act_N\n---\naction act_N(x in 1 to 3):\n  set tally = tally + 1\n  BODY",
    "as WHO: must act_N\n---\naction act_N(x in 1 to 3, s in [field[1, 1]]):\n  remove field's pieces\n  add Stone to s\n  BODY",
    'as players[1]: must act_N\n---\naction act_N(held in WHO\'s laid):\n  label "Take {held}"\n  move held to box\n'
    "  let x = held's n\n  as WHO:\n    add Card(1) to my laid\n    BODY",
]
# In these, the secret is which option was taken. They have no carrier.
OWN_SOURCES = [
    "as WHO: must one_N, two_N\n---\naction one_N: SINK(1)\naction two_N: SINK(2)",
    "as WHO: must one_N, two_N\n---\naction one_N(u in [2], x in 1 to 3) part by part: SINK(x)\naction two_N: SINK(2)",
]
SKIPPING_SOURCES = [
    'as WHO: may act_N, wait_N\n---\naction act_N(x in 1 to 3): SINK(x)\naction wait_N: label "Wait"',
    "as WHO: may act_N\n---\naction act_N(u in 1 to 2, x in 1 to 3) part by part: SINK(x)",
]
SEALED_SOURCES = [
    "as players[1]'s others at once: must act_N\n---\naction act_N(x in 1 to 3): SINK(x)",
    "as players[1]'s others at once: must one_N, two_N\n---\n"
    "action one_N(u in 1 to 2, x in 1 to 3) part by part: SINK(x)\naction two_N: SINK(2)",
]

# Each reads a secret, as a number that may be `none` or may stop the game only in the last line of the game.
READERS = [
    "key",
    "passing",
    "players[2]'s plan",
    "players[3]'s role",
    "sum(players[2]'s marks)",
    "players[2]'s spy's number",
    "sum(path's mine)",
    "sum(box's n)",
    "count(players[2]'s guilds' trades)",
    "if smith is in players[3]'s guilds' top's trades then 1 else 2",
    "sum(tickets' spot's column)",
    "sum(players[2]'s laid's n)",
    "players[2]'s tower's top's n",
    "players[3]'s tower's bottom's n",
    "players[2]'s reserve[1]'s n",
    "sum(players[2]'s land's pieces' n)",
    "players[3]'s land[9, 2]'s piece's n",
    "first(each one in players[2]'s land's pieces with highest one's n)'s square's row",
    "if Card(1) is in players[3]'s laid then 1 else 2",
    "players[1]'s score",
    "ghost's number",
    "sum(players[2]'s relics' cracks)",
    "players[3]'s shrine's top's cracks",
    "if crypt's top's worn then 1 else 2",
    "count(distinct(players[2]'s laid))",
    "if players[2]'s laid is players[3]'s laid then 1 else 2",
]
BETWEEN = [
    "do rest",
    "roll dice  # open",
    "draw from market to players[2]'s laid  # open",
    "shuffle cards",
    "shuffle heap into cards",
    "shuffle players[2]'s laid onto cards\nadd Card(1) to players[2]'s laid",
    "pass my tower's top to players[[1, 3, 2][my seat]]'s tower",
    "set crypt's top's cracks = 1\nshow crypt's top's cracks",
    "as players[2]:\n  set my shrine's top's worn = true\n  show my shrine's top's worn",
    "set players' relics' worn = false\nsay \"{players[2]'s relics} and {players[3]'s shrine's top}\"",
    "do rest_N\n---\npiece Charm_N(n in 1 to 3)\nstep rest_N:\n  pick n in [2, 3]\n  add Charm_N(n) to players[2]'s charms_N\n"
    "each player:\n  private pile charms_N of Charm_N = Charm_N(1)\n"
    "effect glow_N(charm in [Charm_N(1)]) after rest_N from players' charms_N: set tally = tally + 1",
    "as players[2]: draw 2 from cards to my tower",
    "as players[2]: move my laid to my right's right's hand\nadd Card(1) to players[2]'s laid",
    "as players[3]: move my tower's top to heap\nadd Card(1) to players[3]'s tower",
    "show players[2]'s plan to players[3]",
    "show players[3]'s laid to players[2]",
    "set players' plan = 2\nset players' role = 1\nset key = 3\nshow players' plan\nshow players' role to players[1]\nshow key",
    'say "{READER}, {heap} and {players[2]\'s laid}"',
    "say \"{players[2]'s guilds' top's trades}, {players[3]'s guilds' trades} and {tickets' spot}\"",
    'let told_N = READER\nsay "{told_N}" to players[1]',
    "as players[1]: must peek_N\n---\naction peek_N(held in players[2]'s laid + players[3]'s laid):\n"
    '  label "Point at {held}"\n  say "{held} is pointed at."',
    "as players[1]: must peek_N\n---\naction peek_N(two in 2 of players[2]'s tower):\n  needs count(two) is 2\n  do rest",
    'as players[1]: may peek_N\n---\naction peek_N(few in some of players[3]\'s laid): say "{few}"',
    "as players[1]: must peek_N\n---\naction peek_N(held in cards): move held to box",
    "as players[1]: must peek_N\n---\naction peek_N(one in players[2]'s land's pieces): say \"{one}\"",
    "as players[1]: must peek_N, idle\n---\naction peek_N:\n"
    '  needs afterwards(tally) < -9 else "it would be {afterwards(tally)}"\n  let seen = READER\n  set tally = seen',
    "as players[1]: must peek_N, idle\n---\naction peek_N:\n"
    "  needs not can(idle) else \"it would be {afterwards(my tower's top)}\"\n  draw from players[2]'s tower to my tower",
    "as players[1]'s others:\n  draw from notes to my pad as note\n  write on note",
    'as players:\n  add Note[1] to my pad\nas players at once: write on first(my pad)\nas players[1]: say "{my pad}, {Note}"',
]
ENDINGS = [
    'end game "{READER}"',
    "set small = READER + 2",
    "set small = [0][READER + 2]",
    "move Card(key) from players[1]'s pad_of_cards to box\n---\neach player:\n  pile pad_of_cards of Card",
    "deal [7, 8, 9] to players' plan",
    "pick bad in [4 to 6]\nset key = bad",
    "as players[1]: must fail\n---\naction fail:\n  needs afterwards(small is 0)\n  set tally = READER + 2\n  set small = tally",
    "take turns from players[2] until turn_number is 2\nset small = tally + 2",
    'set tally = -1\n---\nshared win done "saw {READER}" after play when tally is -1',
]
EXTRAS = [
    "score = my plan + count(my laid)",
    "score = if my seat is 1 then 5 else 6 / (key - 1)",
    "score = 1\nbot score = key\nfigure last_key = key when true\nlimit 50 turns",
    "score = my role\nteam = my plan\nnext player = my left",
    "score = 1\nfirst player at random  # open",
    "score = 1\nfirst player with highest my seat:\n  roll dice  # open",
]

SHOWING_PARTS = """for place in [1 to 3]:
  show crypt[place]'s worn
  show heap[place]'s n
  as players: show my reserve[place]'s n
as players:
  show my shrine's top's cracks
  show my land[9, 2]'s piece's n"""


def filled(template, **parts):
    """Puts text in place of each name. Lines after the first are indented like the line that the name is on."""
    for name, text in parts.items():

        def indented(found, text=text):
            return found[1] + found[2] + textwrap.indent(text, found[1])[len(found[1]) :]

        while name in template:
            template = re.sub(rf"(?m)^( *)(.*?)\b{name}\b", indented, template, count=1)
    return template


def with_sink(template, sink):
    return re.sub(r"SINK\((max\(ys\)|\w+)\)", lambda found: re.sub(r"\bX\b", f"({found[1]})", sink), template)


def parted(fragment):
    """A fragment's lines, and its declarations."""
    lines, _, declared = fragment.partition("\n---\n")
    return lines, declared


@st.composite
def episodes(draw):
    sink = draw(st.sampled_from(VALUE_SINKS + PIECE_SINKS))
    may_skip, is_own = sink in VALUE_SINKS, not any(word in sink for word in SHARED)
    who = draw(st.sampled_from(["players[2]", "players[3]"]))
    source = draw(st.sampled_from(SOURCES + OWN_SOURCES + SKIPPING_SOURCES * may_skip + SEALED_SOURCES * is_own))
    body, declared = parted(draw(st.sampled_from(CARRIERS + SKIPPING_CARRIERS * 2 * may_skip)))
    if "BODY" not in source:
        return with_sink(filled(source, WHO=who), sink)
    secret, lets = "x", ""
    for number, lens in enumerate(draw(st.lists(st.sampled_from(LENSES), max_size=3))):
        lets += f"let x{number} = {lens.replace('X', secret)}\n"
        secret = f"x{number}"
    body = lets + re.sub(r"\bx\b", secret, body)
    lines, more = parted(filled(source, WHO=who, BODY=body))
    return with_sink(f"{lines}\n---\n{more}\n{declared}", sink)


@st.composite
def looks(draw):
    """A choice for the first seat."""
    prompt, label, reason, told = (draw(st.sampled_from(READERS)) for _ in range(4))
    return (
        f'as players[1]: must look_N asking "Is it {{{prompt}}}?"\n---\naction look_N(number in 1 to 3):\n'
        f'  label "Look at {{number}} and {{{label}}}"\n  needs number < 3 else "not with {{{reason}}}"\n'
        f'  say "{{me}} sees {{{told}}}." to me'
    )


@st.composite
def with_reader(draw, fragments):
    return draw(st.sampled_from(fragments)).replace("READER", f"({draw(st.sampled_from(READERS))})")


@st.composite
def rule_files(draw, for_agents=False):
    """A file `for_agents` has no open chance, which an environment would settle by itself, and ends without a fault."""
    between = [each for each in BETWEEN if not (for_agents and "# open" in each)]
    endings, extras = (ENDINGS[:1], EXTRAS[:1]) if for_agents else (ENDINGS, EXTRAS)
    rounds = draw(st.lists(st.tuples(episodes(), with_reader(between), looks()), min_size=1, max_size=4))
    fragments = [*(fragment for each in rounds for fragment in each), draw(with_reader(endings))]
    numbered = (parted(re.sub(r"(?<=[_\[])N\b", str(at // 3 + 1), each)) for at, each in enumerate(fragments))
    lines, declared = zip(*numbered, strict=True)
    opening = "if small is 1: do show_all"  # so that texts may name any secret
    if draw(st.booleans()):
        opening += "\nshow key\nshow path's mine\nshow box\nshow heap\nas players:\n" + "".join(
            f"  show my {name}\n"
            for name in ("plan", "role", "marks", "spy", "hand", "laid", "tower", "reserve", "land")
        )
    if draw(st.booleans()):
        opening += f"\n{SHOWING_PARTS}"
    play = textwrap.indent("\n".join([opening, *lines]), "  ")
    series = "series: play game" if draw(st.booleans()) else ""
    frame = "setup:\n  as players: add Man(1) to my land[9, 2]\nturn: must idle"
    parts = [PLACES, frame, draw(st.sampled_from(extras)), series, *declared, f"play:\n{play}"]
    return "\n".join(filter(str.strip, parts)) + "\n"


def loaded(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "game.gdl")).write_text(text, encoding="utf-8")
        return Game.load(path)
