"""`gdl format`: one layout, with the comments and the meaning kept."""

import os
import random
import re
import stat
import subprocess

import pytest
from support import GDL, ROOT

from gdl.diagnostics import RulesError
from gdl.formatting import layout, rows
from gdl.formatting.layout import formatted
from gdl.interpreter.core.listing import listing
from gdl.interpreter.runtime.compiled import CompiledGame, Files
from gdl.loading.decoding import decode
from gdl.loading.files import bundled, rule_files_under
from gdl.source import Source
from gdl.syntax import tree as t
from gdl.syntax.layout import LexemeKind
from gdl.syntax.parser import parse

LINES = {}
UNTIDY = 'game "Caf\u00e9"\nplayers   2 # of us\nturn :\n    say "d\u00e9j\u00e0"\n'
TIDY = 'game "Caf\u00e9"\nplayers 2  # of us\nturn:\n  say "d\u00e9j\u00e0"\n'


def format_text(text):
    return formatted(Source("game.gdl", text), LINES)


def outline(text):
    """What a file says, worked out apart from the formatter's own check: its words, its comments and its nesting."""
    file = parse(Source("game.gdl", text), LINES)
    words = [each.text for each in file.lexemes if each.kind not in (LexemeKind.TEXT, LexemeKind.COMMENT)]
    comments = [each.text.rstrip() for each in file.lexemes if each.kind is LexemeKind.COMMENT]
    nodes = [node for item in file.items for node in t.walk(item)]
    shape = [(type(node), len(list(t.children(node)))) for node in nodes]
    texts = [node.plain for node in nodes if isinstance(node, t.Text)]
    notes = [(node.comment, node.section) for node in nodes if isinstance(node, t.Decl)]
    return words, comments, shape, texts, notes, file.errors


@pytest.mark.parametrize("folder", ["rules/variants", pytest.param("", marks=pytest.mark.slow)])
def test_every_rule_file_keeps_its_comments_and_meaning_and_a_second_run_changes_nothing(folder, monkeypatch):
    """Also with rows so short that nearly every file has to change. Nothing is written."""
    sound = 0
    for path in rule_files_under(ROOT / folder):
        source = decode(path.name, path.read_bytes())
        if parse(source, LINES).errors:
            with pytest.raises(RulesError):
                formatted(source)
            continue
        sound += 1
        for width in (120, 30):
            monkeypatch.setattr(rows, "WIDTH", width)
            if (once := format_text(source.text)) != source.text:
                assert outline(once) == outline(source.text), path
                assert format_text(once) == once, path
    assert sound > (15 if folder else 300)


def scrambled(text, rng):
    """The same rows, with other indentation and spacing."""
    unit, pieces, end = rng.choice(["\t", "    ", " "]), [], 0
    for lexeme in parse(Source("", text), LINES).lexemes:
        gap, end = text[end : lexeme.span.start], lexeme.span.end
        if "\n" in gap:
            gap = " \n" * (gap.count("\n") ** 2) + unit * len(gap.rpartition("\n")[2])
        elif pieces and lexeme.kind is not LexemeKind.POSSESSIVE:
            gap = " " * rng.randrange(0 if lexeme.text in "([,=" else 1, 4)
        pieces += [gap, text[lexeme.span.start : end]]
    return "".join(pieces)


@pytest.mark.parametrize("name", ["race_to_the_top", "race_pocket_card", "harbor_fair"])
def test_spacing_and_indentation_make_no_difference(name):
    tidy = format_text(bundled()[name].read_text("utf-8"))
    untidy = scrambled(tidy, random.Random(name))
    assert untidy != tidy and format_text(untidy) == tidy


@pytest.mark.parametrize("name", ["pig", "kuhn_poker"])
def test_a_game_that_is_wrapped_hard_compiles_to_the_same_code(name, monkeypatch, write):
    def code(text):
        files = Files.open(write(text))
        game = CompiledGame(files, files.model())
        return [re.sub(r"line \d+", "", line) for line in listing(game.program, [""] * len(game.lowered.meanings))]

    monkeypatch.setattr(rows, "WIDTH", 40)
    text = bundled()[name].read_text("utf-8")
    narrow = format_text(text)
    assert narrow.count("\n") > 1.3 * text.count("\n")
    assert format_text(narrow) == narrow and outline(narrow) == outline(text)
    assert code(narrow) == code(text)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("rule a=- 1+b -2*( -c )", "rule a = -1 + b - 2 * (-c)"),
        ("value v [ 1 to 2 ] in -3 to-1=f ( x ) [1]", "value v[1 to 2] in -3 to -1 = f(x)[1]"),
        ("rule r(x)=x is in[1,2]and not(x is draw [1])", "rule r(x) = x is in [1, 2] and not (x is draw[1])"),
        (
            "effect Dog’s bark( c )after buy ( x )from(a+b):do effect (c)later",
            "effect Dog's bark(c) after buy(x) from (a + b): do effect(c) later",
        ),
        ("effect Dog :pass(a)to b [1]", "effect Dog: pass (a) to b[1]"),
        ("piece P(worn=false,n in-1 to 2=-1)", "piece P(worn = false, n in -1 to 2 = -1)"),
        ("board b=hexagon(2)", "board b = hexagon (2)"),
        ("rule r=[a for b in(c)for a in[b]]", "rule r = [a for b in (c) for a in [b]]"),
        ("players(2)", "players (2)"),
        ("rule r = rival’s hand – 2 × 3 ≥ players’ gold", "rule r = rival's hand - 2 * 3 >= players' gold"),
        ("about   “Two  spaces {  stay }, it’s so”", 'about "Two  spaces {  stay }, it’s so"'),
        ('about "One\n        two"', 'about "One\n  two"'),
        ("\n\nkind A = a\n\n\n\nkind B = b\n\n\n", "kind A = a\n\nkind B = b"),
        ("turn:\n\n\troll a\n\t#the end\n #next\nsetup: roll a", "turn:\n  roll a\n  #the end\n#next\nsetup: roll a"),
        ("rule r = a #one\n\n      #two\n     and b", "rule r = a  #one\n  #two\n  and b"),
        ("rule r = [\n      1,\n 2\n   ]", "rule r = [\n  1,\n  2\n]"),
        ("action a(b in c,\n d in e):\n roll f", "action a(b in c,\n    d in e):\n  roll f"),
        ("# Title\n\n\n# About it\nkind A = a\n  # last", "# Title\n\n# About it\nkind A = a\n# last"),
        ("# only this   ", "# only this"),
        (f"turn:\n if {'a' * 60}: roll {'b' * 60} # c", f"turn:\n  if {'a' * 60}:\n    roll {'b' * 60}  # c"),
        (f"rule r = {'a' * 70} and {'b' * 70}", f"rule r =\n  {'a' * 70}\n  and {'b' * 70}"),
        (f'about "{"a" * 70} {"b" * 70}"', f'about "{"a" * 70}\n  {"b" * 70}"'),
        (f'about "{"a" * 70}  {"b" * 70}"', f'about "{"a" * 70}  {"b" * 70}"'),
        (f'about "{"a" * 70} “{"b" * 70}”"', f'about "{"a" * 70} “{"b" * 70}”"'),
        (f'use "{"a" * 70} {"b" * 70}.gdl"', f'use "{"a" * 70} {"b" * 70}.gdl"'),
        (
            'action a:\n needs 1>2\n needs 2>3\nexample e: refuse a because "it needs 1>2"',
            'action a:\n  needs 1>2\n  needs 2 > 3\nexample e: refuse a because "it needs 1>2"',
        ),
    ],
    ids=lambda text: text[:20],
)
def test_the_layout(before, after):
    assert format_text(before) == f"{after}\n" == format_text(after)


@pytest.mark.parametrize(
    "fault", [lambda text: text.replace("2", "3"), lambda text: text.replace("# of us", ""), lambda text: text + "?"]
)
def test_it_refuses_to_write_a_file_that_it_has_spoiled(fault, monkeypatch, write, run):
    real = layout._Printer.text
    monkeypatch.setattr(layout._Printer, "text", lambda self: fault(real(self)))
    assert "formatting would change what this says" in run("format", path := write(UNTIDY), status=1)
    assert path.read_text("utf-8") == UNTIDY


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_it_keeps_the_encoding_and_the_line_endings(tmp_path, run, ending, mark, encoding):
    (path := tmp_path / "game.gdl").write_bytes((mark + UNTIDY.replace("\n", ending)).encode(encoding))
    assert run("format", path) == f"{path}: formatted\n"
    assert path.read_bytes() == (mark + TIDY.replace("\n", ending)).encode(encoding)
    assert run("format", path) == ""


def test_check_changes_nothing_and_a_faulty_file_does_not_stop_the_rest(write, run, tmp_path):
    faulty, untidy = write("turn:\n    roll\n", "a.gdl"), write(UNTIDY, "b.gdl")
    assert run("format", "--check", untidy, status=1) == ""
    assert untidy.read_text("utf-8") == UNTIDY
    assert re.search(r"a.gdl:2:\d+: error: this line stops early", run("format", tmp_path, status=1))
    assert (faulty.read_text("utf-8"), untidy.read_text("utf-8")) == ("turn:\n    roll\n", TIDY)
    assert "no file `nothing.gdl`" in run("format", "nothing.gdl", status=2)
    assert "not a rule file" in run("format", write("a,b", "cards.csv"), status=2)


@pytest.mark.skipif(os.name == "nt", reason="links and permissions are POSIX's")
def test_a_link_and_permissions_stay_and_a_failed_write_loses_nothing(write, run, tmp_path, monkeypatch):
    (path := write(UNTIDY)).chmod(0o440)
    assert "it is read-only" in run("format", path, status=1)
    path.chmod(0o640)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
        assert "left as it is: No space left" in run("format", path, status=1)
    assert path.read_text("utf-8") == UNTIDY and list(tmp_path.iterdir()) == [path]
    (link := tmp_path / "link.gdl").symlink_to(path)
    run("format", link)
    assert link.is_symlink() and path.read_text("utf-8") == TIDY and stat.S_IMODE(path.stat().st_mode) == 0o640


def test_it_filters_standard_input():
    done = subprocess.run([*GDL, "format", "-"], input=UNTIDY.encode(), capture_output=True, check=True)
    assert done.stdout == TIDY.encode()
