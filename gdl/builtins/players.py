"""Players, and whose turn it is."""

from __future__ import annotations

from ..model.builtin import Builtin, Expect, Form, Parameter, Role
from ..model.types import NUMBER, PLAYER, TRUTH, List

_PLAYER, _SEATS = Parameter("player"), Parameter("seats")  # the checker gives the number of seats

ACTIVE = Builtin("active", Form.NAME, (), lambda _: PLAYER, fold=None)
PREVIOUS = Builtin("previous", Form.NAME, (), lambda _: PLAYER, fold=None)
WINNERS = Builtin("winners", Form.NAME, (), lambda _: List(PLAYER), fold=None)
TURN_NUMBER = Builtin("turn_number", Form.NAME, (), lambda _: NUMBER, fold=None)
OVER = Builtin("over", Form.NAME, (), lambda _: TRUTH, fold=None)
KNOWS = Builtin(
    "knows", Form.FUNCTION, (Parameter("player", Expect.PLAYER), Parameter("formula")), lambda _: TRUTH, fold=None
)
COPY_OF = Builtin(
    "group[key]",
    Form.SYNTAX,
    (Parameter("player", role=Role.SOURCE), Parameter("size"), Parameter("place")),
    lambda _: NUMBER,
    lambda _, player, size, place: player * size + place - 1,
)
SEAT_AFTER = Builtin(
    "left or right",
    Form.SYNTAX,
    (_PLAYER, _SEATS, Parameter("places")),
    lambda _: PLAYER,
    lambda _, player, seats, places: (player + places) % seats,
)
OTHERS = Builtin(
    "others",
    Form.SYNTAX,
    (_PLAYER, _SEATS),
    lambda _: List(PLAYER),
    lambda _, player, seats: tuple((player + places) % seats for places in range(1, seats)),
)
