// Makes a choice: by a button, or by tapping its pieces and squares one after another.
import { $, all, create, notify, withWholeNames } from "./dom.js";
import { connect, request, state } from "./link.js";
import { drawOptions, wordsOf } from "./options.js";
import { candidates, nextTaps, prepared } from "./taps.js";
import { offerWriting } from "./writing.js";

const SHORT_LIST = 16; // a longer list gets a search box
const DOUBLE_TAP = 500; // ms after a tap in which another may be the second of a pair
const UNREAD = 250; // ms for which a new choice is too new to have been read
const MOST_BOLDLY_LIT = 30; // more would hide the board
const SAME_SPOT = 24; // px
let choice = null;
let offered = [];
let options = []; // those of the offered that the buttons so far leave open
let tapped = [];
let hinted = null;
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
  sending = null;
  $("prompt").replaceChildren(...withWholeNames(choice?.prompt ?? "", state.names));
  $("filter").value = "";
  $("filter").hidden = options.length <= SHORT_LIST;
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
  $("options").inert = $("decline").disabled = Boolean(words);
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
  $("stage").toggleAttribute("data-crowded", lit.size > MOST_BOLDLY_LIT);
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

export function redraw() {
  highlight();
  const declining = offered.length > 1 && offered.find(({ declines }) => declines);
  $("restart").hidden = !tapped.length && options === offered;
  $("decline").hidden = !declining;
  $("decline").textContent = declining?.label ?? "";
  $("decline").classList.toggle("hinted", Boolean(declining) && declining === hinted);
  $("decline").onclick = () => choose(declining);
  const wanted = $("filter").value.toLowerCase().split(/\s+/);
  const isWanted = ({ label, index }) => index !== declining?.index && wanted.every((word) => label.toLowerCase().includes(word));
  const urgency = ({ index, left }) => 2 * (index === hinted?.index) + (tapped.length > 0 && !left.length);
  const shown = candidates(options, tapped).filter(isWanted).sort((one, other) => urgency(other) - urgency(one));
  const guide = $("stage").querySelector(".lit:not(h2, figure)") ? "Tap what is lit, or pick below." : "";
  $("guide").textContent = hinted ? `Hint: ${hinted.label}` : guide;
  const whole = Boolean($("filter").value) || options.some(({ free }) => free);
  drawOptions(shown, { choose, narrow, hinted: hinted?.index, whole });
  if (choice && !shown.length) $("options").append(create("p", { textContent: "No move has those words." }));
}

export function showHint({ ticket, option }) {
  notify("");
  if (ticket !== choice?.ticket) return;
  hinted = offered[option];
  $("filter").value = "";
  restart();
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

// The element and those around it that have a key, from the inside out: a card, and then its pile.
function keyedAround(target) {
  const element = target?.closest("[data-key]");
  return element ? [element, ...keyedAround(element.parentElement)] : [];
}

$("filter").oninput = redraw;
$("restart").onclick = restart;
$("sending").lastChild.onclick = () => send(sending);
