"""Text, measured in columns."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prompt_toolkit.utils import get_cwidth
from rich.color import Color
from rich.text import Text

from gdl.cli.display.looks import COLORS
from gdl.cli.terminal.text import ansi, cut, padded, wrapped


@given(st.text("ab 李é\u0301♟🎲", max_size=60), st.integers(2, 20))
def test_wrapping_keeps_every_letter_within_the_width(words, width):
    lines = wrapped(Text(f"a{words}"), width, hanging=0)
    assert all(get_cwidth(line.plain) == line.cell_len <= width for line in lines)
    letters = "".join(line.plain for line in lines)
    assert [char for char in letters if char not in " \u0301"] == [
        char for char in f"a{words}" if char not in " \u0301"
    ]


def test_half_a_wide_character_is_a_space():
    assert cut(Text("a李雷b"), 2, 6).plain == " 雷b"
    assert cut(Text("a李雷b"), 0, 4).plain == "a李 "


@pytest.mark.parametrize("name", sorted({color.terminal for color in COLORS.values()}))
def test_colors_are_those_of_the_reports(name):
    assert (
        ansi(Text.styled("x", f"bold {name}"), True)
        == f"\x1b[1;{';'.join(Color.parse(name).get_ansi_codes())}mx\x1b[0m"
    )
    assert ansi(Text.styled("x", f"bold {name}"), False) == "\x1b[1mx\x1b[0m"


def test_a_joined_emoji_is_two_columns_wide():
    family = "👨\u200d👩\u200d👧"
    assert padded(Text(family), 4).plain == f"{family}  "
