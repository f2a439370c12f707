// Lets a piece be dragged. It knows nothing of the options.
import { $, all } from "./dom.js";

export const SLACK = 10; // px that a finger may slip in a tap

// The element and those around it that have a key, from the inside out: a card, and then its pile.
export function keyedAround(target) {
  const element = target?.closest("[data-key]");
  return element ? [element, ...keyedAround(element.parentElement)] : [];
}

// The picture that follows the finger: the top piece on a square, or the piece itself in a pile.
function pictureOf(element) {
  if (element.matches("[data-piece]")) return element;
  return all("#stage [data-place]").find(({ dataset }) => dataset.place === element.dataset.key)?.querySelector("[data-piece]:last-of-type");
}

// `canLift` takes an element, `lift` the one that is picked up, and `drop` the keyed elements under the finger.
export function allowDragging({ canLift, lift, drop }) {
  let held = null;
  const release = () => {
    const was = held;
    held = null;
    if (was?.picture) was.picture.style.translate = was.picture.style.pointerEvents = "";
    return was;
  };
  $("stage").addEventListener("pointerdown", ({ target, clientX, clientY, isPrimary, button }) => {
    const element = isPrimary && button === 0 && keyedAround(target).find(canLift);
    held = element ? { element, x: clientX, y: clientY, isLifted: false } : null;
  });
  document.addEventListener("pointermove", ({ clientX, clientY }) => {
    if (!held) return;
    const [across, down] = [clientX - held.x, clientY - held.y];
    if (!held.isLifted && Math.hypot(across, down) < SLACK) return;
    if (!held.isLifted) {
      Object.assign(held, { isLifted: true, picture: pictureOf(held.element) });
      lift(held.element);
    }
    if (!held.picture) return;
    const scale = held.picture.matches("svg") ? 1 : held.picture.parentElement.getScreenCTM().a;
    Object.assign(held.picture.style, { translate: `${across / scale}px ${down / scale}px`, pointerEvents: "none" });
  });
  document.addEventListener("pointerup", ({ clientX, clientY }) => {
    const under = held?.isLifted && keyedAround(document.elementFromPoint(clientX, clientY));
    if (release()?.isLifted) drop(under);
  });
  document.addEventListener("pointercancel", () => release()?.isLifted && drop([]));
}
