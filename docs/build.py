"""Writes the README and these pages as HTML, with their rule files highlighted: `python docs/build.py FOLDER`."""

import re
import shutil
import sys
from pathlib import Path

from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from gdl.cli.display.markup import tag

ROOT = Path(__file__).resolve().parent.parent
STYLE = """body { max-width: 54rem; margin: 2rem auto; padding: 0 1rem; font: 16px/1.5 system-ui, sans-serif; }
pre { padding: .8rem; overflow-x: auto; background: #f6f4ef; } img { max-width: 100%; }
table { border-collapse: collapse; } td, th { padding: .3rem .6rem; border: 1px solid #ccc; text-align: left; }"""


def highlighted(code: str, language: str, _: str) -> str:
    lexer = get_lexer_by_name(language if language in ("gdl", "python", "console", "sh", "json") else "text")
    return highlight(code, lexer, HtmlFormatter(nowrap=True))


def with_anchor(heading: re.Match[str]) -> str:
    anchor = re.sub(r"<.*?>|[^\w -]", "", heading[2]).lower().replace(" ", "-")
    return f'<{heading[1]} id="{anchor}">{heading[2]}'


def build(folder: Path) -> None:
    markdown = MarkdownIt("commonmark", {"highlight": highlighted}).enable("table")
    style = Markup(STYLE + HtmlFormatter().get_style_defs("pre code"))
    shutil.copytree(
        ROOT / "docs",
        folder / "docs",
        ignore=shutil.ignore_patterns("*.md", "*.py*", "node_modules", "dist"),
        dirs_exist_ok=True,
    )
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        body = re.sub(r'(href="[^":]*)\.md', r"\1.html", markdown.render(page.read_text(encoding="utf-8")))
        body = re.sub(r"<(h[1-3])>(.*)(?=</h)", with_anchor, body)
        head = tag("meta", charset="utf-8") + tag("title", f"gdl: {page.stem}") + tag("style", style)
        (folder / page.relative_to(ROOT)).with_suffix(".html").write_text(f"<!doctype html>{head}{body}", "utf-8")


if __name__ == "__main__":
    build(Path(sys.argv[1]))
