// Drops the second tap of a pair, anywhere on the page, so that it neither repeats the first nor reaches a control that
// the first has brought under the finger.
const PAIR = 500; // ms
const SAME_SPOT = 24; // px
let first = null;
let isSecond = false;

const controlOf = (element) => element?.closest("button, label, summary, [data-key]") ?? element;

function repeats({ timeStamp, clientX, clientY, target }) {
  if (!first || timeStamp - first.time > PAIR || Math.hypot(clientX - first.x, clientY - first.y) > SAME_SPOT) return false;
  if (first.isOnStage && target.closest("#stage")) return false; // what two taps on the table mean depends on the choice
  const isUnchanged = controlOf(document.elementFromPoint(first.x, first.y)) === first.control;
  return !isUnchanged || controlOf(target) === first.control; // or else the tap is on a neighbor, and is meant
}

function note(event) {
  const { timeStamp: time, clientX: x, clientY: y, target } = event;
  isSecond = repeats(event);
  if (!isSecond) first = { time, x, y, control: controlOf(target), isOnStage: Boolean(target.closest("#stage")) };
}

// A click that a key or a screen reader makes has no `detail`, and is never dropped.
function drop(event) {
  if (!isSecond || !event.detail) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

window.addEventListener("pointerdown", note, { capture: true });
window.addEventListener("click", drop, { capture: true });
window.addEventListener("mousedown", (event) => event.target.matches("select") && drop(event), { capture: true }); // it opens before any click
