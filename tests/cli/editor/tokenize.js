// Reads a JSON list of texts, and prints each one's tokens as VS Code finds them: [start, end, innermost scope].
const fs = require("node:fs");
const path = require("node:path");

const extension = process.argv[2];
const load = require("node:module").createRequire(path.join(extension, "package.json"));
const [textmate, oniguruma] = [load("vscode-textmate"), load("vscode-oniguruma")];
const [declared] = load("./package.json").contributes.grammars;

function tokensOf(grammar, text) {
  const tokens = [];
  let [stack, offset] = [textmate.INITIAL, 0];
  for (const line of text.split("\n")) {
    const found = grammar.tokenizeLine(line, stack);
    const at = (index) => offset + [...line.slice(0, index)].length; // in characters, as Python counts
    tokens.push(...found.tokens.map((each) => [at(each.startIndex), at(each.endIndex), each.scopes.at(-1)]));
    [stack, offset] = [found.ruleStack, at(line.length) + 1];
  }
  return tokens;
}

async function main() {
  await oniguruma.loadWASM(fs.readFileSync(load.resolve("vscode-oniguruma/release/onig.wasm")));
  const file = path.join(extension, declared.path);
  const registry = new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => textmate.parseRawGrammar(fs.readFileSync(file, "utf8"), file),
  });
  const grammar = await registry.loadGrammar(declared.scopeName);
  console.log(JSON.stringify(JSON.parse(fs.readFileSync(0, "utf8")).map((text) => tokensOf(grammar, text))));
}

main();
