// What the reader can do besides moving: take a seat, vote, deal with an absence, or go on to the next game.
import { $, button, create, withWholeNames } from "./dom.js";
import { post, sit, state } from "./link.js";
import { seatButtons } from "./lobby.js";

const drawn = new Map(); // what each part was last drawn from, so that no button is replaced under a finger

function redraw(id, content, draw) {
  const key = JSON.stringify([content, state.seat]);
  if (drawn.get(id) !== key) draw($(id));
  drawn.set(id, key);
}

function say(id, words, buttons) {
  $(id).hidden = !words;
  redraw(id, [words, state.people, state.proposal], (part) => {
    part.firstChild.replaceChildren(...withWholeNames(words ?? "", state.names));
    part.lastChild.replaceChildren(...buttons);
  });
}

// Gives the buttons for what can be done about one person's seat.
function remedies({ seat, name, away, taken, bot }) {
  const isOwn = seat === state.seat;
  const toBot = (label, on) => button(label, () => post("bot", { seat, on }), isOwn && bot ? "" : "quiet");
  const offered = [];
  if (!bot) offered.push(toBot(`Let a bot play for ${isOwn ? "me" : name}`, true));
  else offered.push(toBot(isOwn ? "Take my seat back" : `Wait for ${name} again`, false));
  if (!taken) offered.push(button(`${name} plays on this device`, () => sit({ seat }), "quiet"));
  if (away && taken && !isOwn) offered.push(button(`Free ${name}'s seat`, () => post("free", { seat }), "quiet"));
  return offered;
}

function showProposal() {
  const { number, text, asked, yours } = state.proposal ?? {};
  const vote = (label, agree) => button(label, () => post("vote", { proposal: number, agree }), agree ? "" : "quiet");
  const buttons = asked ? [vote("Agree", true), vote("No", false)] : [];
  if (yours) buttons.push(vote("Never mind", false));
  else if (!asked && state.seat !== null) buttons.push(vote("Object", false));
  say("proposal", text, buttons);
}

// Offers the reader's seat back if a bot has it. Otherwise names the first absent person that the game is waiting for.
function showAbsence() {
  const own = state.people.find(({ seat }) => seat === state.seat);
  if (state.over || state.choice || !own) return say("absent", "", []);
  if (own.bot) return say("absent", "A bot is playing for you.", remedies(own));
  const gone = state.people.find(({ seat, away, bot }) => away && !bot && seat !== own.seat && state.due?.includes(seat));
  if (!gone) return say("absent", "", []);
  say("absent", gone.taken ? `${gone.name} is away.` : `Nobody has taken ${gone.name}'s seat yet.`, remedies(gone));
}

function person(each) {
  const { name, seat, bot, taken, away } = each;
  const notes = [seat === state.seat && "you", bot && "a bot is playing", !taken && "empty seat", taken && away && "away"];
  const note = create("small", { textContent: notes.filter(Boolean).join(", ") });
  const buttons = create("div", { className: "buttons" }, ...(state.seat === null || state.over ? [] : remedies(each)));
  return create("li", {}, create("b", { textContent: name }), " ", note, buttons);
}

export function showDock() {
  showProposal();
  showAbsence();
  redraw("people", [state.people, state.over], (list) => list.replaceChildren(...state.people.map(person)));
  redraw("free", [state.free, state.yours], (part) => part.replaceChildren(...seatButtons()));
  $("door").hidden = state.you !== null || state.may_open_lobby;
  $("latecomer").textContent = state.latecomer;
  $("corner").hidden = !state.free.length;
  $("ending").hidden = !(state.again || state.may_open_lobby);
  $("again").hidden = !state.again;
  $("to-lobby").textContent = state.you === null ? "Open the lobby" : "Change players or rules";
  $("result").replaceChildren(...withWholeNames(state.status, state.names));
  $("idle").hidden = [...$("dock").children].some((part) => part.id !== "idle" && !part.hidden);
  $("idle").firstChild.textContent = state.status;
}

$("again").onclick = () => post("start");
$("to-lobby").onclick = () => post("lobby");
$("people").addEventListener("click", ({ target }) => target.matches("button") && $("menu").close());
