// Draws the options as buttons. If they do not all fit, the words that they share are said once, and then those
// that begin alike are put behind one button.
import { $, button, create, overflows, withWholeNames } from "./dom.js";
import { state } from "./link.js";

const MOST_BUTTONS = 120; // at one time
const MOST_TRIED = 40; // more buttons than this fit no screen

// Splits a label into words. A player's name counts as one word, even if it has spaces.
export function wordsOf(label) {
  const marked = withWholeNames(label, state.names).map((part) => part.textContent?.replaceAll(" ", "\n") ?? part);
  return marked.join("").split(" ").map((word) => word.replaceAll("\n", " "));
}

// Counts the words that all the labels begin with. Each label keeps at least one of its own.
function sharedLength(options) {
  const { words } = options[0];
  let length = 0;
  while (options.every((each) => each.words.length > length + 1 && each.words[length] === words[length])) length += 1;
  return length;
}

function groupsAt(options, depth) {
  const groups = new Map();
  for (const option of options) {
    const key = option.words.slice(0, depth).join(" ");
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(option);
  }
  return [...groups.values()];
}

// If each option has a tile's picture and no two are alike, the pictures are the buttons. Gives whether that is so.
function drawTurnings(options, choose, hinted) {
  const pictures = new Set(options.map(({ picture }) => picture));
  const places = new Set(options.map(({ taps, words }) => `${words[0]} ${taps}`));
  if (options.length < 2 || pictures.has(undefined) || pictures.size < options.length || places.size > 1) return false;
  const buttons = options.map((option) => {
    const made = button("", () => choose(option), "move turning");
    made.classList.toggle("hinted", option.index === hinted);
    made.innerHTML = option.picture;
    made.ariaLabel = option.label;
    return made;
  });
  $("options").replaceChildren(...buttons);
  $("options").classList.add("roomy");
  $("stem").textContent = `${options[0].words.slice(0, sharedLength(options)).join(" ")}…`;
  return true;
}

// `choose` takes an option, and `narrow` the options behind a button. With `whole`, none is put behind another.
export function drawOptions(options, { choose, narrow, hinted, whole }) {
  // Each button has its words from `start` up to `depth`. Gives whether they fit.
  const draw = (groups, start, depth) => {
    const buttons = groups.slice(0, MOST_BUTTONS).map((group) => {
      const { words, label } = group[0];
      const isMove = group.length === 1 && words.length <= depth;
      const made = button("", () => (isMove ? choose(group[0]) : narrow(group)), isMove ? "move" : "group");
      made.classList.toggle("hinted", group.some(({ index }) => index === hinted));
      made.append(...withWholeNames(words.slice(start, depth).join(" ") + (isMove ? "" : "…"), state.names));
      made.ariaLabel = isMove ? label : `${words.slice(0, depth).join(" ")}…`;
      return made;
    });
    $("options").replaceChildren(...buttons);
    $("stem").textContent = start ? `${options[0].words.slice(0, start).join(" ")}…` : "";
    $("options").scrollTop = 0;
    return !overflows($("options"));
  };
  if (drawTurnings(options, choose, hinted)) return;
  const singly = options.map((option) => [option]);
  const fits = (groups, start, depth) => groups.length <= MOST_TRIED && draw(groups, start, depth);
  const start = options.length > 1 ? sharedLength(options) : 0;
  const longest = options.reduce((most, { words }) => Math.max(most, words.length), 0);
  const fitsSomehow = () => {
    if (fits(singly, 0, Infinity) || !options.length || fits(singly, start, Infinity)) return true;
    for (let depth = longest - 1; depth > start && !whole; depth -= 1) {
      const groups = groupsAt(options, depth);
      if (groups.length > 1 && fits(groups, start, depth)) return true;
    }
    return false;
  };
  // When there is something to tap on the table, the buttons take more of its room only if that lets them all be seen.
  // Corners, edges and tiles are too fine to give up any.
  const isFine = $("stage").querySelector(".rim.lit") || options.some(({ picture, taps }) => picture && taps.length);
  for (const isRoomy of isFine ? [false] : [false, true]) {
    $("options").classList.toggle("roomy", isRoomy);
    if (fitsSomehow()) return;
  }
  $("options").classList.remove("roomy");
  const coarsest = groupsAt(options, start + 1);
  if (!whole && coarsest.length > 1 && coarsest.length < options.length / (isFine ? 1 : 2)) draw(coarsest, start, start + 1);
  else draw(singly, start, Infinity);
  if ($("options").children.length === MOST_BUTTONS) {
    $("options").append(create("p", { textContent: `There are ${options.length} moves. Tap or search for the rest.` }));
  }
}
