// Makes a choice: by a button, by tapping its pieces and squares one after another, or by dragging a piece.
import { $, all, create, notify, withWholeNames } from "./dom.js";
import { allowDragging, keyedAround } from "./dragging.js";
import { connect, request, state } from "./link.js";
import { drawOptions, wordsOf } from "./options.js";
import { candidates, completed, isSquare, nextTaps, prepared } from "./taps.js";
import { offerWriting } from "./writing.js";

const SHORT_LIST = 16; // a longer list gets a search box
const DOUBLE_TAP = 500; // ms after a tap in which another may be the second of a pair
const UNREAD = 250; // ms for which a new choice is too new to have been read
const DROP_CLICK = 50; // ms in which a browser may follow a drop with a click
const MOST_BOLDLY_LIT = 30; // more would hide the board
const SAME_SPOT = 24; // px
let choice = null;
let offered = [];
let options = []; // those of the offered that the buttons so far leave open
let tapped = [];
let hinted = null;
let objection = ""; // why the last tap made no move
let sending = null; // the option that is on its way
let deafUntil = 0;
let settleTimer = null;
let lastTap = { time: -Infinity, x: 0, y: 0 };

// Shows a choice, or with null hides the last one. The same choice again, as after reconnecting, changes nothing.
export function offer(next) {
  if (next?.ticket === choice?.ticket) return;
  const hadFocus = $("choice").contains(document.activeElement) || document.activeElement === document.body;
  choice = next;
  options = offered = prepared(choice?.options ?? []).map((option) => ({ ...option, words: wordsOf(option.label) }));
  tapped = [];
  hinted = null;
  objection = "";
  sending = null;
  $("prompt").replaceChildren(...withWholeNames(choice?.prompt ?? "", state.names));
  $("filter").value = "";
  $("choice").hidden = !choice;
  offerWriting(choice, (texts) => choose({ ...offered[0], label: "Your words", texts }));
  ignoreTapsFor(UNREAD);
  showSending("");
  if (choice && hadFocus) $("prompt").focus({ preventScroll: true });
}

function ignoreTapsFor(time) {
  deafUntil = Math.max(deafUntil, performance.now() + time);
  $("dock").ariaDisabled = "true";
  clearTimeout(settleTimer);
  settleTimer = setTimeout(() => ($("dock").ariaDisabled = null), deafUntil - performance.now() + 1);
}

// The ticket names the choice, so a move that is sent twice is still made once.
async function send(option) {
  const made = choice;
  const isAgain = sending !== null;
  sending = option;
  ignoreTapsFor(DOUBLE_TAP);
  showSending(`Sending: ${option.label}…`);
  highlight();
  const { status, answer } = await request("move", { ticket: made.ticket, option: option.index, texts: option.texts });
  if (choice !== made) return;
  if (status === 0 || status > 500) {
    showSending(`Not sent yet: ${option.label}`);
  } else if (isAgain && [200, 409].includes(status)) {
    connect(); // the move has arrived, so it is the socket that is behind
  } else if (status !== 200) {
    notify(answer.reason);
    sending = null;
    showSending("");
    restart();
  }
}

function showSending(words) {
  $("sending").hidden = !words;
  $("sending").firstChild.textContent = words;
  $("options").inert = $("decline").disabled = $("confirm").disabled = Boolean(words);
}

function choose(option) {
  if (!sending) send(option);
}

function narrow(group) {
  options = group.map(({ index }) => offered[index]);
  ignoreTapsFor(UNREAD);
  changed();
}

function restart() {
  options = offered;
  tapped = [];
  changed();
}

function changed() {
  objection = "";
  redraw();
  document.dispatchEvent(new Event("narrowed"));
}

// A move is made at once only if the taps can mean nothing else. Several things are always confirmed.
function tap(key) {
  const shortcut = !tapped.length && options.find(({ shortcuts }) => shortcuts.includes(key));
  if (shortcut) return choose(shortcut);
  const goesOn = nextTaps(options, tapped).live.has(key);
  if (goesOn) {
    tapped.push(key);
  } else if (tapped.includes(key)) {
    // Tapping it again takes it back. Where order matters, the others go with it.
    tapped = candidates(options, tapped).some(({ free }) => free) ? tapped.filter((each) => each !== key) : [];
  } else {
    tapped = [key];
  }
  const [only, other] = candidates(options, tapped);
  if (goesOn && !other && !only.left.length && !only.free) choose(only);
  else changed();
}

function canTap(key) {
  return tapped.includes(key) || [tapped, []].some((done) => nextTaps(options, done).live.has(key));
}

// Lights what can be tapped next. The table may have been drawn again since.
export function highlight() {
  const { lit, live } = nextTaps(sending ? [] : options, tapped);
  const countLit = (selector) => all(selector).filter(({ dataset }) => lit.has(dataset.key)).length;
  $("stage").toggleAttribute("data-crowded", lit.size - countLit(".rim") > MOST_BOLDLY_LIT);
  $("stage").toggleAttribute("data-crowded-edges", countLit(".rim.edge") > MOST_BOLDLY_LIT);
  $("stage").toggleAttribute("data-several", options.some(({ free }) => free)); // then no tap may change a size
  const places = new Set(options.flatMap(({ taps, optional }) => [...taps, ...optional]));
  const previews = new Map(options.filter(({ preview }) => preview).map(({ taps, preview }) => [taps[0], preview]));
  const suggested = hinted ? [...hinted.taps, ...hinted.optional] : [];
  for (const element of all("[data-key]")) {
    const { key, name } = element.dataset;
    const isTapped = tapped.includes(key);
    const isControl = lit.has(key) || isTapped;
    element.classList.toggle("lit", lit.has(key));
    element.classList.toggle("live", live.has(key) && !lit.has(key));
    element.classList.toggle("tapped", isTapped);
    element.classList.toggle("wanted", places.has(key));
    if (element.matches(".member")) element.dataset.preview = sending ? "" : (previews.get(key) ?? "");
    element.classList.toggle("hinted", suggested.includes(key));
    if (element.matches("button") || (!isControl && !element.hasAttribute("tabindex"))) continue;
    const attributes = { tabindex: 0, role: "button", "aria-label": name, "aria-pressed": isTapped };
    for (const [attribute, value] of Object.entries(attributes)) {
      if (isControl) element.setAttribute(attribute, value);
      else element.removeAttribute(attribute);
    }
  }
}

export function redraw() {
  highlight();
  const declining = offered.length > 1 && offered.find(({ declines }) => declines);
  $("restart").hidden = !tapped.length && options === offered;
  $("filter").hidden = options.length <= SHORT_LIST && !$("filter").value;
  $("decline").hidden = !declining;
  $("decline").textContent = declining?.label ?? "";
  $("decline").classList.toggle("hinted", Boolean(declining) && declining === hinted);
  $("decline").onclick = () => choose(declining);
  const ready = completed(options, tapped);
  const confirmed = ready.length === 1 ? ready[0] : null;
  $("confirm").hidden = !confirmed;
  $("confirm").textContent = confirmed?.label ?? "";
  $("confirm").onclick = () => choose(confirmed);
  const wanted = $("filter").value.toLowerCase().split(/\s+/);
  const hasOwnButton = (index) => index === declining?.index || (tapped.length > 0 && index === confirmed?.index);
  const isWanted = ({ label, index }) => !hasOwnButton(index) && wanted.every((word) => label.toLowerCase().includes(word));
  const urgency = ({ index, left }) => 2 * (index === hinted?.index) + (tapped.length > 0 && !left.length);
  const shown = candidates(options, tapped).filter(isWanted).sort((one, other) => urgency(other) - urgency(one));
  showGuide();
  const whole = Boolean($("filter").value) || options.some(({ free }) => free);
  drawOptions(shown, { choose, narrow, hinted: hinted?.index, whole });
  if (choice && !shown.length && !confirmed) $("options").append(create("p", { textContent: "No move has those words." }));
}

function showGuide() {
  const open = candidates(options, tapped);
  let guide = $("stage").querySelector(".lit:not(h2)") ? "Tap what is lit, or pick below." : "";
  if (open.some(({ keeps_dice }) => keeps_dice)) guide = "Tap the dice to keep.";
  else if (open.some(({ free, left }) => free && left.length)) guide = "Tap each one, then confirm.";
  $("guide").textContent = objection || (hinted ? `Hint: ${hinted.label}` : guide);
  $("guide").classList.toggle("objection", Boolean(objection));
}

export function showHint({ ticket, option }) {
  notify("");
  if (ticket !== choice?.ticket) return;
  hinted = offered[option];
  $("filter").value = "";
  restart();
}

// Says why a square or a piece cannot be tapped, if things of its sort are what this choice is made of.
async function askWhy({ dataset }) {
  const sort = dataset.key.split(":", 2).join(":");
  const isLike = (key) => key.startsWith(`${sort}:`);
  if (!options.some(({ taps, optional }) => [...taps, ...optional].some(isLike))) return;
  const [asked, earlier] = [choice, [...tapped]];
  const { answer } = await request("objection", { taps: [...earlier, dataset.key] });
  if (choice !== asked || `${earlier}` !== `${tapped}`) return;
  const source = all("[data-key]").find((each) => each.dataset.key === earlier.filter(isSquare).pop())?.dataset.name;
  const noMove = source ? `No move goes from ${source} to ${dataset.name} now.` : `No move uses ${dataset.name} now.`;
  objection = answer.reason ? `Not allowed: ${answer.reason}.` : noMove;
  showGuide();
}

function isTooSoon({ timeStamp, clientX, clientY, detail, target }) {
  if (performance.now() < deafUntil) return true;
  const isSameSpot = detail > 0 && Math.hypot(clientX - lastTap.x, clientY - lastTap.y) < SAME_SPOT;
  const isOtherThing = target !== lastTap.target && lastTap.target?.getBoundingClientRect().width; // a neighbor
  if (isSameSpot && !isOtherThing && timeStamp - lastTap.time < DOUBLE_TAP) return true;
  lastTap = { time: timeStamp, x: clientX, y: clientY, target };
  return false;
}

// This runs before any button hears of a tap, so the second of a pair never reaches what has come in the first's place.
document.addEventListener(
  "click",
  (event) => {
    if (event.target.closest("#dock button, #stage, #rolls, #chips .lit") && isTooSoon(event)) event.stopPropagation();
  },
  { capture: true },
);
document.addEventListener("click", ({ target }) => {
  if (!choice || sending) return;
  const keyed = keyedAround(target);
  const element = keyed.find((each) => canTap(each.dataset.key));
  if (element) tap(element.dataset.key);
  else if (keyed.length) askWhy(keyed[0]);
});
document.addEventListener("keydown", (event) => {
  if (!["Enter", " "].includes(event.key)) return;
  if (event.repeat && event.target.closest("#dock button")) event.preventDefault();
  if (!event.target.matches(":is(.lit, .tapped):not(button)")) return;
  event.preventDefault();
  if (!event.repeat && !sending && performance.now() >= deafUntil) tap(event.target.dataset.key);
});

allowDragging({
  canLift: ({ dataset: { key } }) =>
    Boolean(choice) && !sending && performance.now() >= deafUntil && candidates(options, [key]).some(({ free, taps, optional }) => !free && taps.length + optional.length > 1),
  lift({ dataset: { key } }) {
    tapped = [key];
    highlight();
  },
  drop(under) {
    if (!tapped.length) return; // the choice has changed under the finger
    const { live } = nextTaps(options, tapped);
    const target = under.find(({ dataset }) => live.has(dataset.key));
    ignoreTapsFor(DROP_CLICK);
    if (target) return tap(target.dataset.key);
    if (under.some(({ dataset }) => dataset.key === tapped[0])) { // a tap that slipped
      return tap(tapped.pop());
    }
    changed();
    if (under.length) askWhy(under[0]);
  },
});

$("filter").oninput = redraw;
$("restart").onclick = restart;
$("sending").lastChild.onclick = () => send(sending);
