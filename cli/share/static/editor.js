// CodeMirror, set up for rule files. It lives in a shadow root, where its styles need no exception to the page's policy.
import { defaultKeymap, history, historyKeymap, insertNewlineKeepIndent } from "@codemirror/commands";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";

const THEME = {
  "&": { height: "100%", fontSize: "var(--editor-size)", background: "#fff" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "0", padding: "0 0 0 4px" },
  ".keyword": { color: "#24569f", fontWeight: "700" },
  ".literal": { color: "#1a6b3c" },
  ".comment": { color: "#6f6a5e" },
  ".operator": { color: "#8a3f00" },
};

// Gives a mark for each token. The rules are those of gdl's lexer for Pygments: in each state, the first that fits is taken.
function tokens(text, rules) {
  const marks = [];
  const states = ["root"];
  for (let at = 0; at < text.length; ) {
    const { pattern, kind, next } = rules[states.at(-1)].find(({ pattern }) => ((pattern.lastIndex = at), pattern.test(text)));
    if (`.${kind}` in THEME) marks.push(Decoration.mark({ class: kind }).range(at, pattern.lastIndex));
    if (next === "#pop") states.pop();
    else if (next) states.push(next);
    at = pattern.lastIndex;
  }
  return Decoration.set(marks);
}

export function createEditor(place, doc, highlighting, onChange) {
  const compiled = (rule) => ({ ...rule, pattern: new RegExp(rule.pattern, "muy") });
  const rules = Object.fromEntries(Object.entries(highlighting).map(([state, each]) => [state, each.map(compiled)]));
  const root = place.attachShadow({ mode: "open" });
  const extensions = [
    lineNumbers(),
    lintGutter(),
    history(),
    keymap.of([{ key: "Enter", run: insertNewlineKeepIndent }, ...defaultKeymap, ...historyKeymap]),
    EditorView.lineWrapping,
    EditorView.theme(THEME),
    EditorView.contentAttributes.of({ "aria-label": "The house rule" }),
    EditorView.decorations.compute(["doc"], (state) => tokens(state.doc.toString(), rules)),
    EditorView.updateListener.of(({ docChanged }) => docChanged && onChange()),
  ];
  const view = new EditorView({ state: EditorState.create({ doc, extensions }), root, parent: root });
  return {
    get text() {
      return view.state.doc.toString();
    },
    replace: (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } }),
    mark: (marks) => view.dispatch(setDiagnostics(view.state, marks.filter(({ to }) => to <= view.state.doc.length))),
  };
}
