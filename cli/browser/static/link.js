// The page's link to its table: its seat token, its requests, and the messages that keep it in step.
import { notify } from "./dom.js";
import { send, subscribe } from "./transport.js";

const REMEMBERED = 20; // tokens
const GATHER = 15; // ms
export const state = {}; // all that the server has sent, each entry at its latest
let listener = null;
const pending = new Map(); // the answers that are awaited, by request
let undrawn = null; // what has come since the page was last drawn

// A tab holds one token, for one seat or for several people's. The browser remembers its seats, so a closed tab can have its own back.
let token = stored("sessionStorage", "token", null);
let remembered = [];

function stored(storage, key, otherwise) {
  try {
    return JSON.parse(window[storage].getItem(key)) ?? otherwise;
  } catch {
    return otherwise;
  }
}

function useToken(held) {
  token = held;
  try {
    sessionStorage.setItem("token", JSON.stringify(held));
    const others = stored("localStorage", "tokens", []).filter((each) => each !== held);
    localStorage.setItem("tokens", JSON.stringify([held, ...others].slice(0, REMEMBERED)));
  } catch {
    notify("This browser keeps nothing, so a reload will lose your seat.");
  }
  connect();
}

export function goBack(at) {
  useToken(remembered[at]);
}

// Sends a request, and gives the status and the answer. The status is 0 if nothing came back.
export async function request(path, body = {}) {
  try {
    return await send(path, { token, ...body });
  } catch {
    return { status: 0, answer: { reason: "The table cannot be reached. Try again in a moment." } };
  }
}

// Sends a request and gives its answer. If it is refused, shows the reason and gives null.
// A request that is still on its way is not sent again, however often its button is pressed.
export async function post(path, body) {
  const key = JSON.stringify([path, body]);
  if (!pending.has(key)) pending.set(key, request(path, body).finally(() => pending.delete(key)));
  const { status, answer } = await pending.get(key);
  if (status === 200) return answer;
  notify(answer.reason);
  return null;
}

// Takes each seat or name for this device, beside any that it holds, and gives whether that worked.
// The page changes only after the last, so that nobody sees the first seat's secrets on the way.
export async function sit(...places) {
  let held = state.held.length ? token : null;
  let answer = null;
  for (const place of places) {
    answer = await post("sit", { ...place, token: held, share: held !== null });
    if (!answer) break;
    held = answer.token;
  }
  if (held !== null && held !== token) useToken(held);
  return answer !== null;
}

function greeting() {
  remembered = stored("localStorage", "tokens", []);
  return { token, remembered };
}

export function connect() {
  subscribe(greeting, receive);
}

// Messages that come faster than the page can draw are drawn as one.
function receive(news) {
  if (!undrawn) setTimeout(draw, GATHER);
  if (news.fresh || !undrawn) undrawn = {};
  const earlier = undrawn.story;
  Object.assign(undrawn, news);
  if (earlier && news.story?.from) undrawn.story = { from: earlier.from, lines: [...earlier.lines, ...news.story.lines] };
}

// A fresh message is the whole state: what came before may be of another game.
function draw() {
  const news = undrawn;
  undrawn = null;
  if (news.fresh) for (const name of Object.keys(state)) delete state[name];
  Object.assign(state, news);
  listener(news);
  document.dispatchEvent(new CustomEvent("drawn", { detail: news }));
}

export function listen(onNews) {
  listener = onNews;
  // A phone that slept may hold a dead connection without knowing it.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden) connect();
  });
  window.addEventListener("online", connect);
  connect();
}
