// Starts `gdl lsp` for the rule files that are open. Everything else is the server's work.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client = null;

// The setting; or else the gdl in a folder's .venv, as `make play` leaves it; or else the one on the PATH.
function program() {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const chosen = vscode.workspace.getConfiguration("gdl").get("path");
  if (chosen) return /[\\/]/.test(chosen) && folders.length ? path.resolve(folders[0], chosen) : chosen;
  const script = process.platform === "win32" ? "Scripts/gdl.exe" : "bin/gdl";
  const own = vscode.workspace.isTrusted ? folders.map((folder) => path.join(folder, ".venv", script)) : [];
  return own.find((each) => fs.existsSync(each)) ?? "gdl";
}

async function start(watcher, outputChannel) {
  const command = program();
  client = new LanguageClient("gdl", "gdl", { command, args: ["lsp"] }, {
    documentSelector: [{ language: "gdl", scheme: "file" }, { language: "gdl", scheme: "untitled" }],
    synchronize: { fileEvents: watcher },
    outputChannel,
  });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(
      `"${command} lsp" did not start. In gdl's folder run pip install ".[lsp]", or set gdl.path to the gdl program.`,
    );
  }
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

async function activate(context) {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{gdl,csv,tsv,txt,xlsx,ods,png,jpg,jpeg,svg}");
  const output = vscode.window.createOutputChannel("gdl");
  const restart = () => deactivate().then(() => start(watcher, output));
  context.subscriptions.push(
    watcher,
    output,
    vscode.commands.registerCommand("gdl.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("gdl.path") && restart()),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
  );
  await start(watcher, output);
}

module.exports = { activate, deactivate };
