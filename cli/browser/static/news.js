// Shows what has happened since the reader's last move, cut to the room that there is.
import { $, button, create, overflows, withWholeNames } from "./dom.js";
import { state } from "./link.js";

export const OPENING_LINES = [12, 10, 8, 7, 6, 5];
const DETAIL = 0;
const VITAL = 2; // news of this weight and more may take room from the table, sooner than be left out
const APART = ["mine", "notice", "opening"]; // these kinds are highlighted, in paragraphs of their own

// Each of these gives whether an item goes on in the paragraph of the item before it.
const never = () => false;
const inOneTurn = (last, item) => last.turn === item.turn;
const acrossTurns = (last, item) => (last.kind === "now") === (item.kind === "now");

function stopped(text) {
  return /[\p{L}\p{N}]$/u.test(text) ? `${text}.` : text;
}

// Draws the news, and gives whether it fits.
function draw(items, dropped, goesOn) {
  const paragraphs = [];
  const classOf = ({ kind }) => (APART.includes(kind) ? kind : "");
  for (const [at, item] of items.entries()) {
    const last = items[at - 1];
    const isJoined = last && !item.title && classOf(last) === classOf(item) && goesOn(last, item);
    if (!isJoined) paragraphs.push(create("p", { className: classOf(item) }));
    if (item.title) paragraphs.at(-1).append(create("b", { textContent: `${item.title}: ` }));
    const words = create("span", { className: item.kind }, ...withWholeNames(stopped(item.text), state.names));
    if (item.read_out?.length) words.dataset.readOut = item.read_out.join(" ");
    paragraphs.at(-1).append(words, " ");
  }
  if (dropped) paragraphs.at(-1).append(button(`+${dropped}`, null, "more"));
  paragraphs.at(-1)?.querySelector("button")?.setAttribute("aria-label", `${dropped} more, in the story`);
  $("news").replaceChildren(...paragraphs);
  return !overflows($("news"));
}

// Draws the news without as few items as it takes to fit, up to `most`. The least weighty go first, and of those the oldest.
function drawFewer(items, most) {
  const order = [...items].sort((one, other) => one.weight - other.weight);
  const fitsWithout = (count) => {
    const gone = new Set(order.slice(0, count));
    const kept = items.filter((item) => !gone.has(item));
    return draw(kept, count, inOneTurn) || (order[count].weight > DETAIL && draw(kept, count, acrossTurns));
  };
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (fitsWithout(middle)) high = middle;
    else low = middle + 1;
  }
  return fitsWithout(low);
}

// `lines` is the most that a narrow screen gives to the news while it holds the goal and a turn.
export function showNews(lines = OPENING_LINES[0]) {
  const items = [...(state.news ?? [])];
  const news = $("news");
  news.className = items.some(({ kind }) => kind === "opening") ? "opens" : "";
  news.style.setProperty("--lines", lines);
  if (!items.some(({ turn }) => turn >= 0)) {
    // Nothing has been said since the reader's move. Then what was said last still stands, whatever notices come.
    const text = $("story").lastChild?.textContent ?? "The game has begun.";
    items.splice(items.filter(({ title }) => title).length, 0, { text, weight: Infinity, turn: 0, kind: "now" });
  }
  if (draw(items, 0, never)) return;
  const minor = Math.min(items.filter(({ weight }) => weight < VITAL).length, items.length - 1);
  if (drawFewer(items, minor)) return;
  news.classList.add("tall");
  if (overflows(news)) drawFewer(items, items.length - 1);
}

export function showStory({ from, lines }) {
  const story = $("story");
  const wasAtEnd = story.scrollHeight - story.scrollTop - story.clientHeight < 40;
  if (from === 0) story.replaceChildren();
  for (const line of lines) story.append(create("p", { textContent: line }));
  if (wasAtEnd || from === 0) story.scrollTop = story.scrollHeight;
}
