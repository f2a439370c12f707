// Shows what has happened since the reader's last move, cut to the room that there is.
import { $, button, create, overflows, withWholeNames } from "./dom.js";
import { state } from "./link.js";

const VITAL = 2; // news of this weight and more may take room from the table, sooner than be left out

function stopped(text) {
  return /[\p{L}\p{N}]$/u.test(text) ? `${text}.` : text;
}

// Draws the news, and gives whether it fits. With `runTogether`, the items of one turn make one paragraph.
function draw(items, dropped, runTogether) {
  const paragraphs = [];
  for (const [at, item] of items.entries()) {
    const last = items[at - 1];
    const isApart = (each) => ["mine", "notice"].includes(each.kind);
    const goesOn = runTogether && last?.turn === item.turn && isApart(last) === isApart(item);
    if (!goesOn) paragraphs.push(create("p", { className: isApart(item) ? item.kind : "" }));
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
    return draw(items.filter((item) => !gone.has(item)), count, true);
  };
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (fitsWithout(middle)) high = middle;
    else low = middle + 1;
  }
  return fitsWithout(low);
}

export function showNews() {
  const items = state.news ?? [];
  const news = $("news");
  news.className = "";
  if (!items.length) {
    // There is no news after a sealed answer, for example. Then what was said last still stands.
    const textContent = $("story").lastChild?.textContent ?? "The game has begun.";
    return news.replaceChildren(create("p", { textContent }));
  }
  if (draw(items, 0, false)) return;
  const minor = Math.min(items.filter(({ weight }) => weight < VITAL).length, items.length - 1);
  if (drawFewer(items, minor)) return;
  news.className = "tall";
  if (overflows(news)) drawFewer(items, items.length - 1);
}

export function showStory({ from, lines }) {
  const story = $("story");
  const wasAtEnd = story.scrollHeight - story.scrollTop - story.clientHeight < 40;
  if (from === 0) story.replaceChildren();
  for (const line of lines) story.append(create("p", { textContent: line }));
  if (wasAtEnd || from === 0) story.scrollTop = story.scrollHeight;
}
