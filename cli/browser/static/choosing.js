// Makes a choice: by a button, or by tapping its pieces and squares one after another.
import { $, all, button, create, notify, withWholeNames } from "./dom.js";
import { connect, request, state } from "./link.js";
import { candidates, nextTaps, prepared } from "./taps.js";

const SHORT_LIST = 16; // a longer list gets a search box
const MOST_BUTTONS = 200; // at one time
const DOUBLE_TAP = 500; // ms after a tap in which another may be the second of a pair
const UNREAD = 250; // ms for which a new choice is too new to have been read
const SAME_SPOT = 24; // px
let choice = null;
let options = [];
let tapped = [];
let hinted = null;
let sending = null; // the option that is on its way
let deafUntil = 0;
let settleTimer = null;
let lastTap = { time: -Infinity, x: 0, y: 0 };

// Shows a choice, or with null hides the last one. The same choice again, as after reconnecting, changes nothing.
export function offer(offered) {
  if (offered?.ticket === choice?.ticket) return;
  const hadFocus = $("choice").contains(document.activeElement) || document.activeElement === document.body;
  choice = offered;
  options = prepared(choice?.options ?? []);
  tapped = [];
  hinted = null;
  sending = null;
  $("prompt").replaceChildren(...withWholeNames(choice?.prompt ?? "", state.names));
  $("filter").value = "";
  $("filter").hidden = options.length <= SHORT_LIST;
  $("choice").hidden = !choice;
  ignoreTapsFor(UNREAD);
  redraw();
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
  const { status, answer } = await request("move", { ticket: made.ticket, option: option.index });
  if (choice !== made) return;
  if (status === 0 || status > 500) {
    showSending(`Not sent yet: ${option.label}`);
  } else if (isAgain && [200, 409].includes(status)) {
    connect(); // the move has arrived, so it is the socket that is behind
  } else if (status !== 200) {
    notify(answer.reason);
    sending = null;
    restart();
  }
}

function showSending(words) {
  $("sending").hidden = !words;
  $("sending").firstChild.textContent = words;
  $("options").inert = $("decline").disabled = Boolean(words);
}

function choose(option) {
  if (!sending) send(option);
}

function restart() {
  tapped = [];
  changed();
}

function changed() {
  redraw();
  document.dispatchEvent(new Event("narrowed"));
}

function tap(key) {
  const shortcut = !tapped.length && options.find(({ shortcuts }) => shortcuts.includes(key));
  if (shortcut) return choose(shortcut);
  if (nextTaps(options, tapped).live.has(key)) {
    tapped.push(key);
  } else if (tapped.includes(key)) {
    // Tapping it again takes it back. Where order matters, the others go with it.
    tapped = options.some(({ free }) => free) ? tapped.filter((each) => each !== key) : [];
  } else {
    tapped = [key];
  }
  const possible = candidates(options, tapped);
  if (tapped.length && possible.length === 1 && !possible[0].left.length) choose(possible[0]);
  else changed();
}

function canTap(key) {
  return tapped.includes(key) || [tapped, []].some((done) => nextTaps(options, done).live.has(key));
}

// Lights what can be tapped next. The table may have been drawn again since.
export function highlight() {
  const { lit, live } = nextTaps(sending ? [] : options, tapped);
  const suggested = hinted ? [...hinted.taps, ...hinted.optional] : [];
  for (const element of all("[data-key]")) {
    const { key, name } = element.dataset;
    const isTapped = tapped.includes(key);
    const isControl = lit.has(key) || isTapped;
    element.classList.toggle("lit", lit.has(key));
    element.classList.toggle("live", live.has(key) && !lit.has(key));
    element.classList.toggle("tapped", isTapped);
    element.classList.toggle("hinted", suggested.includes(key));
    if (element.matches("button") || (!isControl && !element.hasAttribute("tabindex"))) continue;
    const attributes = { tabindex: 0, role: "button", "aria-label": name, "aria-pressed": isTapped };
    for (const [attribute, value] of Object.entries(attributes)) {
      if (isControl) element.setAttribute(attribute, value);
      else element.removeAttribute(attribute);
    }
  }
}

function redraw() {
  highlight();
  const wanted = $("filter").value.toLowerCase().split(/\s+/);
  const fitting = candidates(options, tapped).filter(({ label }) => wanted.every((word) => label.toLowerCase().includes(word)));
  const declining = options.length > 1 && options.find(({ declines }) => declines);
  const first = ({ index, left }) => (index === hinted?.index ? -2 : -(tapped.length && !left.length));
  const shown = fitting.filter(({ index }) => index !== declining?.index).sort((one, other) => first(one) - first(other));
  const buttons = shown.slice(0, MOST_BUTTONS).map((option) => {
    const made = button("", () => choose(option), option.index === hinted?.index ? "hinted" : "");
    made.append(...withWholeNames(option.label, state.names));
    return made;
  });
  if (shown.length > MOST_BUTTONS) {
    buttons.push(create("p", { textContent: `These are ${MOST_BUTTONS} of ${shown.length} moves. Tap or search for the rest.` }));
  }
  if (choice && !shown.length) buttons.push(create("p", { textContent: "No move has those words." }));
  $("options").replaceChildren(...buttons);
  $("options").scrollTop = 0;
  $("prompt").dataset.count = shown.length > 2 ? `${shown.length} options` : "";
  $("restart").hidden = !tapped.length;
  $("decline").hidden = !declining;
  $("decline").textContent = declining?.label ?? "";
  $("decline").classList.toggle("hinted", Boolean(declining) && declining.index === hinted?.index);
  $("decline").onclick = () => choose(declining);
  showSending(sending ? $("sending").firstChild.textContent : "");
}

export function showHint({ ticket, option, label }) {
  if (ticket !== choice?.ticket) return;
  hinted = options[option];
  $("filter").value = "";
  restart();
  notify(`The bot would choose: ${label}`);
}

// Asks why a square that is not lit cannot be tapped, if squares are what this choice is made of.
function askWhy(element) {
  if (!element.matches(".board *") || !options.some(({ taps }) => taps.some((key) => key.startsWith("square:")))) return;
  const names = tapped.map((key) => all("[data-key]").find((each) => each.dataset.key === key)?.dataset.name);
  document.dispatchEvent(new CustomEvent("puzzled", { detail: [...names, element.dataset.name].join(" ") }));
}

function isTooSoon({ timeStamp, clientX, clientY, detail, target }) {
  if (performance.now() < deafUntil) return true;
  const isSameSpot = detail > 0 && Math.hypot(clientX - lastTap.x, clientY - lastTap.y) < SAME_SPOT;
  const isOtherThing = target.isConnected && lastTap.target?.checkVisibility?.() && target !== lastTap.target;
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

// The element and those around it that have a key, from the inside out: a card, and then its pile.
function keyedAround(target) {
  const element = target?.closest("[data-key]");
  return element ? [element, ...keyedAround(element.parentElement)] : [];
}

$("filter").oninput = redraw;
$("restart").onclick = restart;
$("sending").lastChild.onclick = () => send(sending);
