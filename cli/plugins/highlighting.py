"""A Pygments lexer for rule files. Most keywords are free as names, so they are marked only where they can be keywords."""

from __future__ import annotations

from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

# Those that can start a line, or a statement after a colon.
OPENING = """
    about action add after always arrows as before board cancel change chance choose deal deck die do draw effect end
    example expect figure first for format game hidden intended kind label let limit links look may move must needs
    next otherwise pass pick piece pile play players private refuse remove repeat replace roll rule say score
    series set setting setup shared show shuffle sometimes stack step take team token turn use value variant win write
"""
# Those that are marked anywhere.
JOINING = """
    adds after and as asking at because before by called copies drawn during each else every for from going grid has hex
    hexagon highest if in into is later lowest map my no not of on once onto or random refilled some the then times to
    track turns under until when where while with without
"""
# Those that are keywords only side by side.
PAIRED = (
    "each player|first player|next player|bot score|shared win|rows of|corners of|edges of|part by part|play game"
    "|from the start"
)
_LINE_START = r"(?:^|(?<=:))[ \t]*(?:(?:replace|private|hidden)[ \t]+)*"


class GdlLexer(RegexLexer):
    name = "gdl"
    aliases = ["gdl"]
    filenames = ["*.gdl"]
    tokens = {
        "root": [
            (rf"{_LINE_START}(?:{PAIRED}|{'|'.join(OPENING.split())})\b(?!['’])", Keyword),
            (rf"(?:{PAIRED}|{'|'.join(JOINING.split())})\b", Keyword),
            (r"#.*", Comment.Single),
            (r'["“„«]', String, "text"),
            (r"[ \t]+|\n", Whitespace),
            (r"[0-9]+\b", Number),
            (r"['’]s?(?!\w)|->|[-+*/<>=]", Operator),
            (r"[A-Z]\w*", Name.Class),
            (r"\w+", Name),
            (r"[:,()\[\]]", Punctuation),
            (r".", Text),
        ],
        "text": [
            (r'["”“»]', String, "#pop"),
            (r"\\.", String.Escape),
            (r'\{[^{}"\n]*\}', String.Interpol),
            (r"\n(?![ \t])", Whitespace, "#pop"),
            (r'[^"”“»\\{\n]+|[\s\S]', String),
        ],
    }
