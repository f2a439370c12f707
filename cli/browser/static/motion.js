// Slides each piece from where it was, and turns each die that has been rolled.
import { all } from "./dom.js";

const still = matchMedia("(prefers-reduced-motion: reduce)");
const SLIDE = { duration: 450, easing: "ease-in-out" };
const MOST_SLIDING = 30; // more than this is a new deal, which nobody could follow

function pieces() {
  return all("#stage [data-place] [data-piece]").map((element) => ({
    element,
    name: element.dataset.piece,
    place: element.closest("[data-place]").dataset.place,
  }));
}

function center(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return width ? { x: x + width / 2, y: y + height / 2 } : null;
}

// Where things are, to be given to `animateFrom` once the table has been drawn again.
export function positions() {
  if (still.matches) return null;
  return {
    pieces: pieces().map((piece) => ({ ...piece, center: center(piece.element) })),
    throws: all("[data-throw]").map((die) => die.dataset.throw),
  };
}

export function animateFrom(before) {
  if (!before) return;
  for (const [at, die] of all("[data-throw]").entries()) {
    if (die.dataset.throw === before.throws[at]) continue;
    const turn = [{ transform: "rotate(-270deg) scale(.6)" }, { transform: "none" }];
    die.querySelector("svg").animate(turn, { duration: 450, easing: "ease-out" });
  }
  const gone = [...before.pieces];
  const take = (fits) => {
    const at = gone.findIndex(fits);
    return at < 0 ? null : gone.splice(at, 1)[0];
  };
  const come = pieces().filter(({ name, place }) => !take((old) => old.name === name && old.place === place));
  if (come.length > MOST_SLIDING) return;
  for (const { element, name } of come) slide(element, take((old) => old.name === name)?.center);
}

function slide(element, from) {
  const to = center(element);
  if (!to) return;
  if (!from) return void element.animate([{ opacity: 0, transform: "scale(1.5)" }, {}], SLIDE);
  const scale = element.matches("svg") ? 1 : element.getScreenCTM().a; // inside a board, lengths are in its own units
  element.animate([{ transform: `translate(${(from.x - to.x) / scale}px, ${(from.y - to.y) / scale}px)` }, {}], SLIDE);
}
