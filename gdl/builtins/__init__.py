"""The built-in operations, with a record for each and a module for each subject.

A record gives the parameters, the type, the folding, and what is read. Two tables are keyed by the records:
`LOWERINGS` in the lowering, and for functions `WORDS` in the rulebook. A test fails if either lacks one.
"""

from ..model.builtin import Builtin, Form
from . import boards, lists, numbers, paths, players

ALL = tuple(
    record
    for module in (numbers, lists, players, boards, paths)
    for record in vars(module).values()
    if isinstance(record, Builtin)
)
FUNCTIONS = {record.name: record for record in ALL if record.form is Form.FUNCTION}
ATTRIBUTES = {record.name: record for record in ALL if record.form is Form.ATTRIBUTE}
NAMES = {record.name: record for record in ALL if record.form is Form.NAME}
