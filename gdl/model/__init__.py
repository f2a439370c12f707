"""The checked model: a game with its variants applied, its settings fixed, and every formula typed.

Import it whole, as `model as m`. Nothing in it changes once it is made. Each closed set of classes has a union, such
as `Stmt` or `Component`, and every `match` over one ends in `assert_never`, so mypy finds what a new class has missed.
"""

from .components import *  # noqa: F403
from .expressions import *  # noqa: F403
from .game import *  # noqa: F403
from .sorts import *  # noqa: F403
from .statements import *  # noqa: F403
