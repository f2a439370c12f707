"""How long the language server takes to answer after a key, on the largest bundled file. The aim is 200 ms.

This is the processor time of a real `gdl lsp`, read from /proc, so it runs only on Linux. The file is changed before each
request, so none is answered from what an earlier one worked out.
"""

import asyncio
import re
import statistics
import sys
import tempfile
from pathlib import Path

from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, client_capabilities

from gdl.loading.files import bundled

ROUNDS = 9


class Editor:
    def __init__(self, client, path):
        self.client, self.file, self.version = client, lsp.TextDocumentIdentifier(path.as_uri()), 0
        self.pid = client._server.pid

    def milliseconds(self):
        return int(Path(f"/proc/{self.pid}/schedstat").read_text().split()[0]) / 1e6

    def put(self, text):
        self.version += 1
        file = lsp.VersionedTextDocumentIdentifier(self.version, self.file.uri)
        changes = [lsp.TextDocumentContentChangeWholeDocument(f"#{'.' * self.version}\n{text}")]
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(file, changes))

    def at(self, text, offset):
        lines = text[:offset].split("\n")
        return {"text_document": self.file, "position": lsp.Position(len(lines), len(lines[-1]))}

    async def diagnostics(self):
        while True:
            found = await self.client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
            if found.version == self.version:
                return found

    async def time(self, name, text, ask=None, is_settled=False):
        """From the change to the answer. If it `is_settled`, the request waits for the errors, and is timed from then."""
        times = []
        for _ in range(ROUNDS):
            start = self.milliseconds()
            self.put(text)
            diagnostics = asyncio.ensure_future(self.diagnostics())
            if is_settled:
                await diagnostics
                start = self.milliseconds()
            assert await (ask() if ask else diagnostics) is not None
            times.append(self.milliseconds() - start)
            await diagnostics
        print(f"{name:32} median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms")


async def measure(path, text):
    client = await ClientServerConfig(server_command=[sys.executable, "-P", "-m", "gdl.cli", "lsp"]).start()
    able = client_capabilities("visual-studio-code")
    await client.initialize_session(lsp.InitializeParams(able, root_uri=path.parent.as_uri()))
    editor = Editor(client, path)
    start = editor.milliseconds()
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(path.as_uri(), "gdl", 0, text)))
    await editor.diagnostics()
    print(f"{'errors, on opening':32} {editor.milliseconds() - start:11.0f} ms")
    rule = editor.at(text, re.search(r"^rule \w", text, re.MULTILINE).end())
    owner = re.search(r"^  needs [^\n]*?\w's ", text, re.MULTILINE).end()
    half, cursor = text[:owner] + text[text.index("\n", owner) :], editor.at(text, owner)
    await editor.time("errors, sound file", text)
    await editor.time("errors, half-typed file", half)
    requests = {
        "completion, half-typed file": (half, "completion", lsp.CompletionParams(**cursor)),
        "hover": (text, "hover", lsp.HoverParams(**rule)),
        "definition": (text, "definition", lsp.DefinitionParams(**rule)),
        "outline": (text, "document_symbol", lsp.DocumentSymbolParams(editor.file)),
        "rename": (text, "rename", lsp.RenameParams(new_name="renamed", **rule)),
        "format": (text, "formatting", lsp.DocumentFormattingParams(editor.file, lsp.FormattingOptions(2, True))),
    }
    for name, (typed, method, params) in requests.items():
        send = getattr(client, f"text_document_{method}_async")
        await editor.time(name, typed, lambda send=send, params=params: send(params))
    rename = requests["rename"][2]
    await editor.time("rename, once errors are shown", text, lambda: client.text_document_rename_async(rename), True)
    await client.shutdown_session()
    await client.stop()


def main():
    largest = max(bundled().values(), key=lambda path: path.stat().st_size)
    text = largest.read_text("utf-8")
    print(f"{largest.name}, {len(text.splitlines())} lines")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder).resolve() / largest.name, text))


if __name__ == "__main__":
    main()
