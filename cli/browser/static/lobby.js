// The lobby: who is here, and the variants and settings of the next game.
import { $, all, button, create } from "./dom.js";
import { goBack, post, sit, state } from "./link.js";

// Buttons for the seats that nobody holds, and for those that this browser has held.
export function seatButtons() {
  const open = state.free.map(({ seat, name }) => button(`Play as ${name}`, () => sit({ seat })));
  if (open.length > 1) open.push(button("Share this device", () => sit(...state.free.map(({ seat }) => ({ seat }))), "quiet"));
  const back = state.yours.map((name, at) => name && button(`Back to ${name}'s seat`, () => goBack(at)));
  return state.you === null ? [...open, ...back.filter(Boolean)] : [];
}

export function showLobby(news) {
  $("naming").querySelector("label").textContent = state.you === null ? "Your name" : "Another player on this device";
  Object.assign($("naming").querySelector("button"), state.you === null ? { textContent: "Join", className: "" } : { textContent: "Add", className: "quiet" });
  $("name").autocomplete = state.you === null ? "nickname" : "off";
  $("start").hidden = state.you === null;
  $("last-result").textContent = state.last_result ? `The last game. ${state.last_result}` : "";
  if (["people", "free", "yours", "held"].some((name) => name in news)) {
    $("guests").replaceChildren(...state.people.map(guest));
    $("returning").replaceChildren(...seatButtons());
  }
  if ("picks" in news) showPicks();
}

function guest({ seat, name, away }) {
  const isHeld = state.held.includes(seat);
  const isYou = isHeld && state.held.length === 1;
  const remove = button(isYou ? "Leave" : "Remove", () => post("remove", { name }), "quiet");
  if (!isYou) remove.ariaLabel = `Remove ${name}`;
  const note = create("small", { textContent: isYou ? "you" : isHeld ? "on this device" : away ? "away" : "" });
  return create("li", {}, create("b", { textContent: name }), note, remove);
}

// Sends a pick. If the server refuses it, the controls go back to how they were.
async function pick(path, body) {
  if (!(await post(path, body))) showPicks();
}

function checkbox(checked, onchange, ...words) {
  const box = create("input", { type: "checkbox", checked, onchange: () => onchange(box.checked) });
  return create("label", { className: "tick" }, box, create("span", {}, ...words));
}

function field(label, control, onchange) {
  control.onchange = () => onchange(control.value);
  return create("label", { className: "field" }, create("span", { textContent: label }), control);
}

function select(choices, value) {
  const made = create("select", {}, ...choices.map(([each, textContent]) => create("option", { value: each, textContent })));
  made.value = value;
  return made;
}

function group(legend, ...controls) {
  return create("fieldset", {}, create("legend", { textContent: legend }), ...controls);
}

function setting({ name, label, value, several, choices, least, most }) {
  const set = (chosen) => pick("setting", { name, value: chosen });
  const spoken = (word) => word.replaceAll("_", " ");
  if (!choices) return field(label, create("input", { type: "number", min: least, max: most, value }), set);
  if (!several) return field(label, select(choices.map((each) => [each, spoken(each)]), value), set);
  const chosen = value.split(",");
  const toggle = (word) => (on) => set(choices.filter((each) => (each === word ? on : chosen.includes(each))).join(","));
  const boxes = choices.map((word) => checkbox(chosen.includes(word), toggle(word), spoken(word)));
  return group(label, create("div", { className: "buttons" }, ...boxes));
}

function showPicks() {
  const { variants, settings, players, player_counts: counts, level, levels } = state.picks;
  const controls = () => all("input, select", $("picks"));
  const focused = controls().indexOf(document.activeElement);
  const parts = settings.map(setting);
  if (counts.at(-1) > 1) {
    const choices = select([...new Set([...levels, level])].map((each) => [each, each]), level);
    parts.unshift(field("Bots", choices, (chosen) => pick("level", { level: chosen })));
  }
  if (counts.length > 1) {
    const choices = select([[0, "as few as will do"], ...counts.map((count) => [count, count])], players);
    parts.unshift(field("Seats", choices, (count) => pick("players", { players: Number(count) })));
  }
  const boxes = variants.map(({ title, about, on }, variant) => {
    const words = [create("b", { textContent: title }), " ", create("small", { textContent: about })];
    return checkbox(on, (wanted) => pick("variant", { variant, on: wanted }), ...words);
  });
  if (boxes.length) parts.push(group("Variants", ...boxes));
  $("picks").replaceChildren(...parts);
  $("picks").hidden = !parts.length;
  controls()[focused]?.focus({ preventScroll: true });
}

$("naming").onsubmit = async (event) => {
  event.preventDefault();
  const name = $("name").value;
  if ((await sit({ name })) && $("name").value === name) $("name").value = "";
};
$("start").onclick = () => post("start");
