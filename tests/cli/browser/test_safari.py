"""The pages do without what Safari lacks. Safari itself is not run."""

import re

from support import ROOT

STATIC = ROOT / "cli" / "browser" / "static"


def test_no_script_has_a_lookbehind():
    scripts = {path.name: path.read_text("utf-8") for path in STATIC.glob("*.js")}
    assert "dom.js" in scripts
    assert [name for name, text in scripts.items() if re.search(r"\(\?<[=!]", text)] == []


def test_each_user_select_has_its_prefixed_twin():
    styles = "".join(path.read_text("utf-8") for path in sorted(STATIC.glob("*.css")))
    plain = re.findall(r"(?<!-)user-select: (\w+)", styles)
    assert plain and re.findall(r"-webkit-user-select: (\w+)", styles) == plain


def test_only_whole_names_are_marked(serve, device):
    page = device(serve("tic_tac_toe", "--humans", "Ann,Bo"), "Ann").page
    marked = page.evaluate(
        """async ([text, names]) => {
            const { withWholeNames } = await import(new URL("dom.js", document.querySelector("script[src]").src));
            return withWholeNames(text, names).map((part) => (part.textContent ? `[${part.textContent}]` : part)).join("");
        }""",
        ["Ann, JoAnn, Anne, éAnn, Ann Lee's Bo Bo 🎲🎲 x🎲 (C++) Ann", ["Ann", "Ann Lee", "Bo", "🎲", "C++"]],
    )
    assert marked == "[Ann], JoAnn, Anne, éAnn, [Ann Lee]'s [Bo] [Bo] [🎲][🎲] x🎲 ([C++]) [Ann]"
