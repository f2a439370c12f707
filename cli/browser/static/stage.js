// Lays out the middle and the players' things so that they fill the room there is, and no more.
// A wide screen shows every player's things. A narrow one shows one player's, and a chip for each.
import { $, all, create, overflows, wide } from "./dom.js";
import { state } from "./link.js";

const SIZES = [2, 1.6, 1.3, 1.15, 1, 0.88, 0.76, 0.66]; // of the things on the table, in rem
const MARKS = ["arrived", "left", "won", "changed"];
const SIGNS = { answered: "✓", away: "!", empty: "?", bot: "⚙", winner: "★" };
const THUMB = 44; // px
const MOST_NAMED_CHIPS = 4;
let picked = null; // the seat that the reader has asked to see

const panelOf = (seat) => $(`seat${seat}`);

export function drawStage(news) {
  if (news.fresh) $("middle").innerHTML = $("rolls").innerHTML = "";
  for (const id of ["gallery", "middle", "rolls"]) {
    if (id in news) $(id).innerHTML = news[id];
  }
  if (news.fresh || news.order) $("seats").replaceChildren(...(state.order ?? []).map((seat) => create("section", { id: `seat${seat}` })));
  for (const seat of state.order ?? []) {
    const panel = panelOf(seat);
    if (panel.id in news) panel.innerHTML = state[panel.id];
    panel.classList.toggle("due", state.due.includes(seat));
    panel.classList.toggle("own", seat === state.seat);
  }
  for (const element of all("#stage [data-key]")) {
    for (const mark of MARKS) element.classList.toggle(mark, state.marks?.[element.dataset.key] === mark);
  }
  if (news.fresh || news.choice || news.over) picked = null;
  drawChips();
}

function drawChips() {
  const seats = state.order ?? [];
  if ($("chips").children.length !== seats.length) $("chips").replaceChildren(...seats.map(() => create("button")));
  $("chips").className = seats.length > MOST_NAMED_CHIPS ? "many" : "";
  $("chips").hidden = seats.length < 2;
  for (const [at, seat] of seats.entries()) {
    const heading = panelOf(seat).querySelector("h2");
    const { key, name, note, tally } = heading.dataset;
    const chip = $("chips").children[at];
    chip.replaceChildren(
      heading.querySelector("svg").cloneNode(true),
      create("span", { textContent: name }),
      create("small", { textContent: tally }),
      create("i", { textContent: SIGNS[note] ?? "" }),
    );
    Object.assign(chip.dataset, { key, note, seat });
    chip.ariaLabel = `${name}'s things${note ? ` (${heading.querySelector("small").textContent})` : ""}`;
    chip.classList.toggle("due", state.due.includes(seat));
    chip.onclick = () => {
      picked = picked === seat ? null : seat;
      fitStage();
    };
  }
}

// Whose things a narrow screen shows: where the next tap is, or else the line that won, or else the reader's own.
function seatInPlay() {
  if (picked !== null) return picked;
  const having = (selector) => state.order.find((seat) => panelOf(seat).querySelector(selector));
  return having(".lit:not(h2)") ?? having(".won") ?? state.seat ?? state.due[0] ?? state.order[0];
}

export function forgetPick() {
  picked = null;
}

export function fitStage() {
  if (!state.order) return;
  const stage = $("stage");
  const shown = seatInPlay();
  for (const chip of $("chips").children) {
    const panel = panelOf(chip.dataset.seat);
    panel.classList.toggle("shown", panel === panelOf(shown));
    chip.ariaPressed = panel === panelOf(shown);
    chip.classList.toggle("holds-lit", panel !== panelOf(shown) && Boolean(panel.querySelector(".lit:not(h2)")));
  }
  const hasBoard = Boolean(stage.querySelector(".board"));
  if (hasBoard === stage.contains($("rolls"))) (hasBoard ? $("briefing") : stage).prepend($("rolls"));
  for (const wording of all("#middle .wording")) {
    const { key } = wording.dataset;
    wording.classList.toggle("told", hasBoard && Boolean($("news").querySelector(`[data-read-out~="${key}"]`)));
    wording.classList.toggle("minor", state.read_out.includes(key));
  }
  // A board is slow to lay out, so it keeps its size while the others are tried, and is given its room afterwards.
  stage.toggleAttribute("data-fitting", true);
  if (wide.matches) fitWide(stage, hasBoard);
  else fitNarrow(stage, hasBoard);
  for (const { board, width, height } of boardRooms()) {
    Object.assign(board.style, { width: `${width}px`, height: `${height}px` });
  }
  stage.toggleAttribute("data-fitting", false);
  const next = all(".large .lit, .things .lit", stage).find((each) => each.getBoundingClientRect().width);
  next?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

// Tries each size from the largest allowed, and gives whether one fitted.
function shrinkToFit(stage, largest, smallest = 0) {
  return SIZES.filter((size) => smallest <= size && size <= largest).some((size) => {
    stage.style.fontSize = `${size}rem`;
    if (wide.matches) all("#seats h2 span").forEach(fitName);
    return ![stage, ...all("#middle, #seats, #seats > section", stage)].some(overflows);
  });
}

// A long name gets smaller type, and goes on to a second line only at a space.
function fitName(name) {
  name.style.fontSize = name.style.whiteSpace = "";
  if (name.clientWidth < 0.75 * name.scrollWidth) name.style.whiteSpace = "normal";
  if (overflows(name)) name.style.fontSize = `${name.clientWidth / name.scrollWidth - 0.03}em`;
}

function boardRooms() {
  const rooms = all("#stage .board:not(.large)").map((board) => {
    return { board, width: board.parentElement.clientWidth, height: board.parentElement.clientHeight };
  });
  return rooms.filter(({ width }) => width);
}

// How large the smallest board in sight is drawn, in pixels to a square.
function boardScale() {
  const scale = ({ board, width, height }) => Math.min(width / board.viewBox.baseVal.width, height / board.viewBox.baseVal.height);
  return 100 * Math.min(...boardRooms().map(scale));
}

// Whether the things overflow, or a board is too small to play on.
export function isCramped() {
  const isSmall = ({ board }) => board.getScreenCTM().a < Math.min(0.2, 240 / board.viewBox.baseVal.width);
  return overflows($("stage")) || boardRooms().some(isSmall);
}

function best(choices, measure) {
  const scores = choices.map(measure);
  const chosen = choices[scores.indexOf(Math.max(...scores))];
  if (chosen !== choices.at(-1)) measure(chosen);
}

// Things go beside the board or below it, whichever leaves the board larger. If it would still be small, the minor things
// give way, until the reader asks to see a player's things.
function fitNarrow(stage, hasBoard) {
  if (!hasBoard) {
    stage.className = "narrow";
    if (shrinkToFit(stage, 1.6)) return;
    stage.className = "narrow small-cards"; // their words can still be read by holding them
    return void shrinkToFit(stage, 1);
  }
  const sides = stage.querySelector(".shown .hand > .row > :nth-child(3)") ? ["below"] : ["below", "beside"];
  const sparse = picked === null ? sides.map((side) => `${side} sparse`) : [];
  best([...sides, ...sparse], (layout) => {
    stage.className = `narrow ${layout}`;
    const scale = shrinkToFit(stage, 1, 0.88) ? boardScale() : 0;
    return sparse.includes(layout) ? 0.95 * Math.min(scale, THUMB) : Math.min(scale, 1000);
  });
}

// The players' panels go in as many columns as leave their boards largest.
function fitWide(stage, hasBoard) {
  const count = state.order.length;
  const setColumns = (columns) => stage.style.setProperty("--columns", columns);
  stage.className = "wide";
  if ($("seats").querySelector(".board")) {
    // Beside two or more rivals, the reader's own board has a wide column to itself.
    const leads = stage.classList.toggle("own-first", count > 2 && Boolean(stage.querySelector(".own .board")));
    const rest = count - leads;
    const even = [1, 2, 3, 4].filter((rows) => rows <= rest).map((rows) => Math.ceil(rest / rows));
    best([...new Set(even)], (columns) => {
      setColumns(columns);
      stage.style.setProperty("--rows", Math.ceil(rest / columns));
      return shrinkToFit(stage, 1) ? Math.min(boardScale(), 1000) : 0;
    });
  } else {
    const abreast = Math.max(1, stage.querySelector(".own .hand") ? count - 1 : count); // a hand has a row to itself
    setColumns(hasBoard ? Math.ceil(count / 6) : Math.ceil(abreast / Math.ceil(abreast / 5)));
    shrinkToFit(stage, hasBoard ? 1.15 : 2);
  }
}
