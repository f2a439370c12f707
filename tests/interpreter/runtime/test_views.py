import pytest
from support import bundled

from gdl.interpreter import UsageError


@pytest.mark.parametrize(
    ("name", "owner", "words"),
    [
        ("suply", 0, "has no `suply`. Did you mean `supply`?"),
        ("goal", 0, "Read it from `game.settings`."),
        ("filled", 0, "`filled` is not a die, value, token, pile or board"),
        ("supply", None, "give a seat as the owner"),
        ("supply", 3, "There is no seat 3: seats run from 0 to 2."),
    ],
)
def test_a_wrong_look_says_what_is_wrong(name, owner, words):
    with pytest.raises(UsageError) as problem:
        bundled("switch_house").start().view().look(name, owner)
    assert words in str(problem.value)
