"""`gdl lsp` as a process, with pytest-lsp standing for VS Code, and with a real Neovim."""

import asyncio
import importlib.util
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from editing import GAME, VARIANT, edited, offset_of
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pytest_lsp import ClientServerConfig, client_capabilities
from support import GDL


def place(uri, text, marked):
    lines = text[: offset_of(text, marked)].split("\n")
    return {"text_document": lsp.TextDocumentIdentifier(uri), "position": lsp.Position(len(lines) - 1, len(lines[-1]))}


async def messages(client, uri, holds):
    """Waits for the file's diagnostics to be such."""
    while uri not in client.diagnostics or not holds(found := [each.message for each in client.diagnostics[uri]]):
        await client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    return found


async def session(client, folder):
    game, dear = (folder / "game.gdl").as_uri(), (folder / "dear.gdl").as_uri()

    def open_file(uri, text):
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "gdl", 0, text)))

    def type_in(uri, text):
        change = [lsp.TextDocumentContentChangeWholeDocument(text)]
        client.text_document_did_change(
            lsp.DidChangeTextDocumentParams(lsp.VersionedTextDocumentIdentifier(1, uri), change)
        )

    open_file(dear, VARIANT)
    await messages(client, dear, lambda found: not found)
    found = await client.text_document_definition_async(lsp.DefinitionParams(**place(dear, VARIANT, "before |sell")))
    assert (found.uri, found.range.start) == (game, lsp.Position(24, 7))
    told = await client.text_document_hover_async(lsp.HoverParams(**place(dear, VARIANT, "needs |buyer")))
    assert "a player" in told.contents.value
    asked = lsp.ReferenceParams(context=lsp.ReferenceContext(False), **place(dear, VARIANT, "change |worth"))
    assert sorted(each.uri for each in await client.text_document_references_async(asked)) == [dear, game]

    # A slip in the base, not yet saved, shows in both files, and its fix mends both.
    open_file(game, slip := GAME.replace("my gold > 9", "my glod > 9"))
    assert await messages(client, game, bool) == ["a player has no `glod`\nDid you mean `gold`?"]
    assert (await messages(client, dear, bool))[0].startswith("game.gdl, line 30:")
    [problem] = client.diagnostics[game]
    asked = lsp.CodeActionParams(lsp.TextDocumentIdentifier(game), problem.range, lsp.CodeActionContext([problem]))
    [fix] = await client.text_document_code_action_async(asked)
    type_in(game, edited(slip, fix.edit.changes[game]))
    await messages(client, dear, lambda found: not found)

    type_in(dear, half := VARIANT + "after e")
    offered = await client.text_document_completion_async(lsp.CompletionParams(**place(dear, half, "after e|")))
    [earn] = (each for each in offered.items if each.label == "earn")
    assert edited(half, [earn.text_edit]).endswith("\nafter earn") and earn.detail == "step earn(amount):"
    symbols = await client.text_document_document_symbol_async(
        lsp.DocumentSymbolParams(lsp.TextDocumentIdentifier(dear))
    )
    assert [each.name for each in symbols] == ["worth", "stalls's price", "sell"]
    renamed = await client.text_document_rename_async(
        lsp.RenameParams(new_name="coins", **place(dear, half, "'s |gold"))
    )
    assert edited(GAME, renamed.changes[game]) == GAME.replace("gold", "coins")
    with pytest.raises(JsonRpcException, match="language's own"):
        await client.text_document_prepare_rename_async(lsp.PrepareRenameParams(**place(dear, half, "|base")))

    type_in(dear, untidy := VARIANT.replace("  ", "\t").replace(" = ", "=").replace("\n", "\r\n"))
    asked = lsp.DocumentFormattingParams(lsp.TextDocumentIdentifier(dear), lsp.FormattingOptions(4, True))
    assert edited(untidy, await client.text_document_formatting_async(asked)) == VARIANT.replace("\n", "\r\n")

    # An example for another number of players is checked when the typing pauses.
    type_in(game, GAME.replace("cards is not", "crads is not"))
    await messages(client, game, lambda found: "crads" in str(found))
    type_in(game, GAME.replace("  pile hand", "  private pile hand").replace("has {my gold}", "has {my hand}"))
    await messages(client, game, lambda found: "my hand" in str(found))  # and so are secrets
    type_in(game, GAME)
    await messages(client, game, lambda found: not found)
    type_in(game, slip)
    await messages(client, game, bool)
    open_file("untitled:Untitled-1", "gmae")
    assert "Did you mean `game`?" in (await messages(client, "untitled:Untitled-1", bool))[0]
    client.text_document_did_close(lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(game)))
    await messages(client, game, lambda found: not found)
    assert client.messages == []


@pytest.fixture
def folder(tmp_path, write):
    write(GAME)
    write(VARIANT, "dear.gdl")
    return tmp_path.resolve()


def registrations_in(session, folder, able):
    """Runs a session with a client that has these capabilities, and returns what the server registered for."""
    registered = []

    async def run():
        client = await ClientServerConfig(server_command=[*GDL, "lsp", "--stdio"]).start()

        @client.feature(lsp.CLIENT_REGISTER_CAPABILITY)
        def register(params):
            registered.extend(params.registrations)

        try:
            async with asyncio.timeout(120):
                await client.initialize_session(lsp.InitializeParams(able, root_uri=folder.as_uri()))
                await session(client, folder)
        finally:
            await client.shutdown_session()
            await client.stop()

    asyncio.run(run())
    return registered


def test_a_session_with_a_client_library(folder):
    assert len(registrations_in(session, folder, client_capabilities("visual-studio-code"))) == 1


@pytest.mark.parametrize("can_watch", [True, False])
def test_an_editor_that_can_watch_files_is_asked_to(folder, can_watch):
    async def remove_the_base(client, folder):
        dear = (folder / "dear.gdl").as_uri()
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(dear, "gdl", 0, VARIANT)))
        await messages(client, dear, lambda found: not found)
        (folder / "game.gdl").unlink()
        event = lsp.FileEvent((folder / "game.gdl").as_uri(), lsp.FileChangeType.Deleted)
        client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams([event]))
        assert "there is no file `game.gdl`" in (await messages(client, dear, bool))[0]

    able = client_capabilities("visual-studio-code")
    able.workspace.did_change_watched_files.dynamic_registration = can_watch
    watched = {
        (each.method, watcher["globPattern"])
        for each in registrations_in(remove_the_base, folder, able)
        for watcher in each.register_options["watchers"]
    }
    suffixes = ["gdl", "csv", "tsv", "txt", "xlsx", "ods", "png", "jpg", "jpeg", "svg"] if can_watch else []
    assert watched == {("workspace/didChangeWatchedFiles", f"**/*.{suffix}") for suffix in suffixes}


def test_no_numerical_library_is_first_imported_while_the_input_is_read():
    program = """
import sys
from pygls.lsp.server import LanguageServer
from gdl.cli.editor.server import serve

def start_io(*_):
    before = set(sys.modules)
    import chardet, gdl.loading.workbooks.ods, gdl.loading.workbooks.xlsx  # the loader imports these when it needs them
    print("numpy" in before, {"numpy", "scipy"} & (set(sys.modules) - before))

LanguageServer.start_io = start_io
serve()
"""
    done = subprocess.run([sys.executable, "-P", "-c", program], capture_output=True, text=True)
    assert done.stderr == "True set()\n"


def test_a_session_in_neovim(folder):
    if not (nvim := os.environ.get("GDL_NVIM") or shutil.which("nvim")):
        (pytest.fail if os.environ.get("GDL_NEEDS_NVIM") else pytest.skip)("no Neovim: install it, or set GDL_NVIM")
    homes = {f"XDG_{name}_HOME": str(folder / ".nvim") for name in ("CONFIG", "DATA", "STATE")}
    script = Path(__file__).with_name("neovim.lua")
    done = subprocess.run(
        [nvim, "--clean", "--headless", "-n", "-S", script, "dear.gdl"],
        cwd=folder,
        env={**os.environ, **homes, "GDL_COMMAND": json.dumps([*GDL, "lsp"])},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["problem"] == "`buyer` is a player, which has no `glod`\nDid you mean `gold`?"
    assert "gold" in seen["offered"] and "a player" in seen["hover"]
    assert seen["definition"] == (folder / "game.gdl").as_uri()
    assert seen["outline"] == ["worth", "stalls's price", "sell"] and seen["status"] == 0
    assert (folder / "game.gdl").read_text("utf-8") == GAME.replace("gold", "coins")
    added = '  say "🎲 é {buyer\'s coins}"\n'
    assert (folder / "dear.gdl").read_text("utf-8") == VARIANT.replace("gold", "coins") + added


def test_without_pygls_it_says_what_to_install(run, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert 'pip install ".[lsp]"' in run("lsp", status=1)
