// Activates the extension with stand-ins for VS Code and its client, and prints the command that it would start.
const Module = require("node:module");

const { extension, folder, setting, isTrusted } = JSON.parse(process.argv[2]);
const nothing = () => ({});
const standIns = {
  vscode: {
    commands: { registerCommand: nothing },
    window: { createOutputChannel: nothing },
    workspace: {
      isTrusted,
      workspaceFolders: [{ uri: { fsPath: folder } }],
      getConfiguration: () => new Map([["path", setting]]),
      createFileSystemWatcher: nothing,
      onDidChangeConfiguration: nothing,
      onDidGrantWorkspaceTrust: nothing,
    },
  },
  "vscode-languageclient/node": {
    LanguageClient: class {
      constructor(id, name, server) {
        this.start = () => console.log(JSON.stringify([server.command, ...server.args]));
      }
    },
  },
};
const real = Module.prototype.require;
Module.prototype.require = function (name) {
  return standIns[name] ?? real.call(this, name);
};
require(extension).activate({ subscriptions: [] });
