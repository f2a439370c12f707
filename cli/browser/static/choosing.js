// Makes a choice: by a button, or by tapping its pieces and squares one after another.
const SHORT_LIST = 16; // a longer list gets a search box
const MOST_BUTTONS = 400; // at one time
let choice = null;
let send = null;
let tapped = [];
let sending = false;

export function $(id) {
  return document.getElementById(id);
}

export function create(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

export function button(textContent, onclick) {
  return create("button", { textContent, onclick });
}

// Shows a choice, or with null hides the last one. `sender` posts the option that is picked.
export function offer(offered, sender) {
  const hadFocus = $("choice").contains(document.activeElement) || document.activeElement === document.body;
  choice = offered;
  send = sender;
  tapped = [];
  sending = false;
  $("choice").hidden = !choice;
  $("prompt").textContent = choice?.prompt ?? "";
  $("filter").value = "";
  $("filter").hidden = !choice || choice.options.length <= SHORT_LIST;
  redraw();
  if (choice && hadFocus) $("prompt").focus({ preventScroll: true });
  if (choice) scrollToLit();
}

// What an option still needs after these taps, or null if they rule it out.
function remainder({ taps, free }, done) {
  const left = [...taps];
  for (const key of done) {
    const at = left.indexOf(key);
    if (at < 0 || (at > 0 && !free)) return null;
    left.splice(at, 1);
  }
  return left;
}

function candidates(done) {
  const all = (choice?.options ?? []).map((option, index) => ({ ...option, index, left: remainder(option, done) }));
  return all.filter(({ left }) => left !== null);
}

function nextTaps(done) {
  return new Set(candidates(done).flatMap(({ left, free }) => (free ? left : left.slice(0, 1))));
}

async function choose(index) {
  if (sending) return;
  const made = choice;
  sending = true;
  const accepted = await send(made.ticket, index);
  if (!accepted && choice === made) {
    sending = false;
    tapped = [];
    redraw();
  }
}

function tap(key) {
  if (nextTaps(tapped).has(key)) {
    tapped.push(key);
  } else if (tapped.includes(key)) {
    // A second tap takes it back. Where order matters, the others go with it.
    const inAnyOrder = choice.options.some(({ free }) => free);
    tapped = inAnyOrder ? tapped.filter((each) => each !== key) : [];
  } else if (nextTaps([]).has(key)) {
    tapped = [key];
  } else {
    return;
  }
  const possible = candidates(tapped);
  redraw();
  const isComplete = tapped.length > 0 && possible.length === 1 && possible[0].left.length === 0;
  if (isComplete) choose(possible[0].index);
  else scrollToLit();
}

// Lights what can be tapped next. The table may have been drawn again since.
export function highlight() {
  const lit = nextTaps(tapped);
  for (const element of document.querySelectorAll("[data-key]")) {
    const { key, name } = element.dataset;
    const isLive = lit.has(key) || tapped.includes(key);
    if (!isLive && !element.hasAttribute("tabindex")) continue;
    element.classList.toggle("lit", lit.has(key));
    element.classList.toggle("tapped", tapped.includes(key));
    const attributes = { tabindex: 0, role: "button", "aria-label": name, "aria-pressed": tapped.includes(key) };
    for (const [attribute, value] of Object.entries(attributes)) {
      if (isLive) element.setAttribute(attribute, value);
      else element.removeAttribute(attribute);
    }
  }
}

function redraw() {
  highlight();
  const wanted = $("filter").value.toLowerCase().split(/\s+/);
  const shown = candidates(tapped).filter(({ label }) => wanted.every((word) => label.toLowerCase().includes(word)));
  const buttons = shown.slice(0, MOST_BUTTONS).map(({ label, index }) => button(label, () => choose(index)));
  if (tapped.length) {
    const restart = button("Start this move again", () => offer(choice, send));
    restart.className = "quiet";
    buttons.push(restart);
  }
  $("options").replaceChildren(...buttons);
  $("options").scrollTop = 0;
  const hints = [];
  if (document.querySelector(".lit")) hints.push("Tap what is lit, or pick below.");
  if (shown.length > MOST_BUTTONS) {
    hints.push(`These are ${MOST_BUTTONS} of ${shown.length} moves; search for the rest.`);
  }
  $("guide").textContent = hints.join(" ");
  document.documentElement.style.setProperty("--choice", `${$("choice").offsetHeight}px`);
}

// On a small screen, brings something lit into sight if nothing is.
function scrollToLit() {
  const covered = getComputedStyle($("choice")).position === "fixed" ? $("choice").offsetHeight : 0;
  const headerHeight = document.querySelector("header").offsetHeight;
  const isInSight = ({ top, bottom }) => top > headerHeight && bottom < innerHeight - covered;
  const lit = [...document.querySelectorAll(".lit:not(h2)")];
  if (!lit.some((each) => isInSight(each.getBoundingClientRect()))) lit[0]?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", ({ target }) => {
  const element = target.closest(".lit, .tapped");
  if (element && choice) tap(element.dataset.key);
});
document.addEventListener("keydown", (event) => {
  if (!["Enter", " "].includes(event.key) || !event.target.matches(".lit, .tapped")) return;
  event.preventDefault();
  tap(event.target.dataset.key);
});
$("filter").oninput = redraw;
