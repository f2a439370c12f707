"""Finds every use of a name in the user's files, and renames it only if the games stay the same."""

from __future__ import annotations

import bisect
import contextlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from attrs import frozen
from lsprotocol import types as lsp

from gdl.diagnostics import GdlError, UsageError
from gdl.loading.files import BUNDLED, INSTALLED, Purpose, rule_files_under
from gdl.loading.ruleset import file_of
from gdl.loading.sheets import is_workbook, read_sheet
from gdl.model.sorts import Rows
from gdl.references import Symbol, SymbolRole
from gdl.source import Span
from gdl.syntax import tree as t

from .workspace import Document, Workspace

Place = tuple[Path, int]  # a file and an offset: unlike a span, it is the same in every game that reads the file
_GAME, _USE = re.compile(r"^game\b", re.MULTILINE), re.compile(r"^use\b", re.MULTILINE)
_RESERVED = ("my", "not", "if", "some", "every", "no", "each", "the", "me", "base", "players", "game", "repeat")


class Refusal(GdlError):
    """Why a name cannot be changed."""


@frozen
class Use:
    document: Document  # in which it was found
    span: Span


def renamable(document: Document, offset: int) -> tuple[Span, Symbol]:
    """Returns the name at the cursor. Raises Refusal if it cannot be renamed."""
    if not (found := document.symbol_at(offset)):
        raise Refusal("Only a name that a rule file gives can be renamed, and not one of the language's own.")
    span, symbol = found
    declaration = symbol.declaration if symbol.role is SymbolRole.DECLARED else None
    if declaration and declaration.name.span.start == declaration.span.start:
        raise Refusal(f"`{span.text}` is a word of the language, so it cannot be renamed.")
    if isinstance(declaration, t.PieceEffect) and not declaration.params[0].domain:
        raise Refusal(f"`{symbol.key}` has its name from the piece whose effect it is, so it cannot be renamed.")
    _require_own(document.workspace, span.text, document.path_of(symbol.span.source))
    return found


def uses(document: Document, symbol: Symbol) -> list[Use]:
    return list(_uses(_games(document, symbol), _place(document, symbol.span), symbol.span.text).values())


def rename(document: Document, offset: int, new: str) -> lsp.WorkspaceEdit:
    """Returns the edits that rename the name at the cursor everywhere. Raises Refusal if that could change a game."""
    _, symbol = renamable(document, offset)
    old, new = symbol.span.text, unicodedata.normalize("NFC", new.strip())
    if not new.isidentifier():
        raise Refusal(f"`{new}` cannot be a name. A name is letters, digits and _, and starts with no digit.")
    if new in _RESERVED:
        raise Refusal(f"`{new}` is a word of the language. Choose another name.")
    home = _place(document, symbol.span)
    games = _games(document, symbol, new)
    found = _uses(games, home, old)
    paths = {path for path, _ in found}
    for path in paths:
        _require_own(document.workspace, old, path)
    games = [game for game in games if paths.intersection(game.rule_files)]
    if symbol.role is not SymbolRole.LOCAL:
        _require_certainty(games, home, old)
    change = _Change(found, old, new)
    for game in games:
        _require_same_sheets(game, home, change)
        _require_same_game(game, change)
    edits: dict[str, list[lsp.TextEdit]] = defaultdict(list)
    for _, use in sorted(found.items(), key=lambda each: each[0]):
        location = use.document.location(use.span)
        edits[location.uri].append(lsp.TextEdit(location.range, new))
    return lsp.WorkspaceEdit(dict(edits))


def _place(document: Document, span: Span) -> Place:
    return document.path_of(span.source), span.start


def _require_own(workspace: Workspace, name: str, path: Path) -> None:
    """Raises Refusal if the file is bundled with gdl, unless the editor has a checkout of gdl open."""
    is_open = any(path.is_relative_to(folder) for folder in workspace.folders) and not set(INSTALLED) & set(path.parts)
    if path.is_relative_to(BUNDLED) and not is_open:
        raise Refusal(f"`{name}` belongs to {path.name}, which comes with gdl, so it cannot be renamed.")


def _games(document: Document, symbol: Symbol, new: str = "") -> list[Document]:
    """Returns this game, and each other game in the user's folders that has the old or new name in a file
    of its own.
    """
    if symbol.role is SymbolRole.LOCAL:
        return [document]
    workspace, home = document.workspace, document.path_of(symbol.span.source)
    near = {path.parent for path in (document.path, home) if not path.is_relative_to(BUNDLED)}
    paths = [
        *document.rule_files,
        *workspace.texts,
        *(path for folder in workspace.folders for path in rule_files_under(folder)),
        *(path for folder in near for path in rule_files_under(folder, depth=1)),
    ]
    games = [document]
    for path in sorted({path.resolve() for path in paths} - {document.path}):
        text = unicodedata.normalize("NFC", workspace.text(path))
        is_apart = _GAME.search(text) and not _USE.search(text) and not document.reads(path)
        if not is_apart and (symbol.span.text in text or (new and new in text)):
            with contextlib.suppress(GdlError):  # what cannot be read is no rule file
                games.append(workspace.document(path))
    return games


def _meanings(game: Document, name: str) -> dict[Span, Symbol | None]:
    """Returns the symbol that each use of a name is known to mean. None stands for something built in."""
    references = game.inspection.references
    tables = [references]
    if any(span.text == name for span in references.unsure):
        for table in game.inspection.other_tables():
            with contextlib.suppress(UsageError):
                tables.append(table.references)
    found: dict[Span, Symbol | None] = {}
    for each in reversed(tables):
        found |= dict.fromkeys(each.built_in) | each.symbols
    return {span: symbol for span, symbol in found.items() if span.end - span.start == len(name) and span.text == name}


def _uses(games: Sequence[Document], home: Place, name: str) -> dict[Place, Use]:
    return {
        _place(game, span): Use(game, span)
        for game in games
        if game.reads(home[0])
        for span, symbol in _meanings(game, name).items()
        if symbol and _place(game, symbol.span) == home
    }


def _require_certainty(games: Sequence[Document], home: Place, name: str) -> None:
    settled = {_place(game, span) for game in games for span in _meanings(game, name)}
    for game in games:
        for span, candidates in game.inspection.references.unsure.items():
            if _place(game, span) not in settled and home in (_place(game, each.span) for each in candidates):
                raise Refusal(
                    f"It is not clear which `{name}` is meant at {_where(game, span)}, as that formula has no type."
                    " Use it somewhere, or mend its error, and try again."
                )


def _where(game: Document, span: Span) -> str:
    return f"line {span.line} of {game.path_of(span.source).name}"


class _Change:
    """The files' texts after the renaming, and where each place has gone."""

    def __init__(self, found: Mapping[Place, Use], old: str, new: str) -> None:
        self.old, self.new = old, new
        self.texts: dict[Path, str] = {}
        self._starts: dict[Path, list[int]] = defaultdict(list)
        for (path, start), use in sorted(found.items(), key=lambda each: each[0], reverse=True):
            text = self.texts.get(path, use.span.source.text)
            self.texts[path] = text[:start] + new + text[use.span.end :]
            self._starts[path].insert(0, start)

    def moved(self, place: Place) -> Place:
        path, offset = place
        return path, offset + bisect.bisect_left(self._starts[path], offset) * (len(self.new) - len(self.old))


def _require_same_game(game: Document, change: _Change) -> None:
    """Raises Refusal unless every name still means what it did, no new problem appears, and the sheets
    read as before.
    """
    workspace, before = game.workspace, game.inspection
    for file in before.trees.values():
        for line in (node for item in file.items for node in t.walk(item) if isinstance(node, t.BadLine)):
            if any(name.text == change.old for name in line.names):
                raise Refusal(f"Mend {_where(game, line.span)} first: it has `{change.old}`, and does not parse.")
    renamed = Document(workspace, game.path, game.root, workspace.texts | change.texts)
    after, refusal = renamed.inspection, f"`{change.old}` cannot become `{change.new}`"
    known = {change.moved(_place(game, span)) for span in _complaints(game)}
    for span, message in _complaints(renamed).items():
        if _place(renamed, span) not in known:
            raise Refusal(f"{refusal}. At {_where(renamed, span)}: {message}.")
    meant = {
        change.moved(_place(game, span)): change.moved(_place(game, symbol.span))
        for span, symbol in before.references.symbols.items()
    }
    open_to_doubt = {change.moved(_place(game, span)) for span in before.references.unsure}
    for span, symbol in after.references.symbols.items():
        place = _place(renamed, span)
        if meant.get(place) != _place(renamed, symbol.span) and place not in open_to_doubt:
            raise Refusal(f"{refusal}. At {_where(renamed, span)}, `{span.text}` would mean something else.")
    if before.model and _pieces(game) != _pieces(renamed):
        raise Refusal(f"{refusal}, since a card file would be read differently. Change its heading or sheet name too.")


def _pieces(game: Document) -> list[object]:
    """Returns the rows of each sort of piece that has rows, and the number of pieces in each other sort."""
    sorts = game.inspection.model.sorts if game.inspection.model else ()
    return [sort.catalog.rows if isinstance(sort.catalog, Rows) else sort.count for sort in sorts]


def _require_same_sheets(game: Document, home: Place, change: _Change) -> None:
    """Refuses if the new name would pick another sheet of a workbook for some arrows or a value of squares."""
    entries = game.inspection.rules.entries.values()
    named = (entry for entry in entries if _place(game, entry.declaration.name.span) == home)
    for file in (file_of(layer) for entry in named for layer in entry.layers):
        if not (file and is_workbook(name := file.as_path.text)):
            continue
        try:
            book = game.disk.follow(file.as_path, Purpose.CARDS)
            before, after = (read_sheet(book, each, 1).rows[0].span.source.name for each in (change.old, change.new))
        except GdlError:  # the diagnostics say why it cannot be read
            continue
        if before != after:
            raise Refusal(
                f"`{change.old}` cannot become `{change.new}`, since another sheet of {name} would be read."
                " Rename the sheet and the name together, by hand."
            )


def _complaints(game: Document) -> dict[Span, str]:
    return {each.span: each.message for each in game.inspection.early_diagnostics if each.span}
