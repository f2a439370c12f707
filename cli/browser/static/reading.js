// Shows cards large, with their parts and text. It reads only what the page already has, and makes no move.
import { $, all, create } from "./dom.js";
import { SLACK } from "./dragging.js";

const HOLD = 500; // ms
const CARD = "[data-reading]";
let press = null;
let wasHeld = false;

// The card itself, or else the cards of the pile that the element is part of, even if they are only counted.
function cardsAt(element) {
  const card = element.closest(CARD);
  const pile = element.closest("#stage figure");
  return card ? [card] : pile ? all(CARD, pile) : [];
}

// On a board, a square's outline lies over its pieces.
function cardsUnder({ clientX, clientY }) {
  return document.elementsFromPoint(clientX, clientY).map(cardsAt).find((cards) => cards.length) ?? [];
}

// Only the drawing is copied, and not the key by which the card is tapped.
function enlarged(card) {
  const picture = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  picture.setAttribute("viewBox", card.getAttribute("viewBox") ?? "-50 -50 100 100");
  picture.setAttribute("aria-hidden", "true");
  picture.append(...card.cloneNode(true).children);
  return picture;
}

function entry(card) {
  const [name, ...lines] = JSON.parse(card.dataset.reading);
  const words = [create("h3", { textContent: name, dir: "auto" }), ...lines.map((textContent) => create("p", { textContent, dir: "auto" }))];
  return create("li", {}, card instanceof SVGElement ? enlarged(card) : "", create("div", {}, ...words));
}

function read(cards) {
  if (!cards.length) return;
  const different = new Map(cards.map((card) => [card.dataset.reading, card]));
  $("cards").replaceChildren(...[...different.values()].map(entry));
  $("menu").close();
  if (!$("reading").open) $("reading").showModal();
}

function hold(cards) {
  document.dispatchEvent(new Event("pointercancel")); // so that the finger drags nothing from here on
  wasHeld = true;
  read(cards);
}

function letGo() {
  clearTimeout(press?.timer);
  press = null;
}

// A card must not stay open when the page turns to another game, or to another person on this device.
export function showReading(news) {
  $("read-cards").hidden = !$("stage").querySelector(CARD);
  if (!news.fresh && !("sharing" in news)) return;
  letGo();
  $("reading").close();
}

$("stage").addEventListener("pointerdown", (event) => {
  letGo();
  const cards = event.isPrimary && event.button === 0 ? cardsUnder(event) : [];
  if (cards.length) press = { x: event.clientX, y: event.clientY, cards, timer: setTimeout(hold, HOLD, cards) };
});
document.addEventListener("pointermove", ({ clientX, clientY }) => {
  if (press && Math.hypot(clientX - press.x, clientY - press.y) >= SLACK) letGo();
});
for (const type of ["pointerup", "pointercancel"]) document.addEventListener(type, letGo);

// A phone may offer its own menu for a long press, sooner or later than HOLD.
document.addEventListener("contextmenu", (event) => {
  if (press) hold(press.cards);
  if (wasHeld) event.preventDefault();
});

// Lifting the finger after a hold is not a tap, on the card or on what has opened under it.
for (const type of ["pointerdown", "keydown"]) window.addEventListener(type, () => (wasHeld = false), { capture: true });
window.addEventListener(
  "click",
  (event) => {
    if (!wasHeld || !event.detail) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  },
  { capture: true },
);

document.addEventListener("keydown", ({ key, target }) => {
  if (key !== "?" || target.closest("input, dialog")) return;
  const focused = cardsAt(target);
  read(focused.length ? focused : all(CARD, $("stage")));
});
$("read-cards").firstChild.onclick = () => read(all(CARD, $("stage")));
$("reading").onclose = () => $("reading").open || $("cards").replaceChildren();
