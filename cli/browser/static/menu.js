// The menu, and the help that is in it: hint, why and undo.
import { showHint } from "./choosing.js";
import { $, all, create, notify } from "./dom.js";
import { post, state } from "./link.js";

const TOOLS = {
  async hint() {
    notify("Thinking…");
    const answer = await post("hint");
    if (answer) showHint(answer);
  },
  why() {
    $("why-words").value = "";
    $("why").showModal();
    explain();
  },
  undo: () => post("undo"),
};

async function explain() {
  const { reasons } = (await post("why", { words: $("why-words").value })) ?? { reasons: [] };
  const entries = reasons.flatMap(({ kind, says, moves, count }) => {
    const more = count > moves.length ? `; and ${count - moves.length} more` : "";
    const named = kind === "offered" ? "" : `${moves.join("; ")}${more}`;
    return [create("dt", { textContent: says }), create("dd", { textContent: named })];
  });
  $("reasons").replaceChildren(...entries);
}

export function showMenu() {
  for (const tool of all("[data-tool]")) {
    tool.hidden = state.lobby || state.over || state.you === null;
    tool.disabled = tool.dataset.tool === "undo" ? !state.may_undo : !state.choice;
  }
  $("menu-title").textContent = state.title;
  $("telling").hidden = $("company").hidden = state.lobby;
  $("as-test").hidden = $("leave").hidden = state.you === null || state.lobby;
  $("leave").textContent = `Give up ${state.you}'s seat`;
  if (!state.choice) $("why").close();
}

function openStory() {
  $("telling").open = true;
  if (!$("menu").open) $("menu").showModal();
  $("story").scrollTop = $("story").scrollHeight;
}

for (const tool of all("[data-tool]")) {
  tool.onclick = () => {
    $("menu").close();
    TOOLS[tool.dataset.tool]();
  };
}
for (const dialog of all("dialog")) {
  dialog.addEventListener("click", (event) => {
    const { left, right, top, bottom } = dialog.getBoundingClientRect();
    const isOutside = event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom;
    if (event.target === dialog && isOutside) dialog.close();
  });
}
$("open-menu").onclick = () => $("menu").showModal();
$("news").onclick = openStory;
$("telling").ontoggle = () => ($("story").scrollTop = $("story").scrollHeight);
$("as-test").ontoggle = async () => {
  $("example").textContent = $("as-test").open ? "Writing…" : "";
  if (!$("as-test").open) return;
  const answer = await post("example");
  $("example").textContent = answer?.example ?? "";
};
$("menu").onclose = () => ($("as-test").open = false);
$("why-form").onsubmit = (event) => {
  event.preventDefault();
  explain();
};
$("leave").onclick = () => {
  if (!confirm("Whoever takes this seat next will see what it holds. Give it up?")) return;
  $("menu").close();
  post("leave");
};
