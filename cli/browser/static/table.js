// Keeps the page in step with the server. The server draws and escapes all markup; words go in as text.
import { $, button, create, highlight, offer } from "./choosing.js";

const LATELY = 3; // lines of the story that are repeated above the table
const REMEMBERED = 20; // tokens
const state = {}; // all that the server has sent, each entry at its latest
let socket = null;
let retryTimer = null;
let noticeTimer = null;

// A tab holds one seat. The browser remembers its seats, so a closed tab can have its own back.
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

function notify(words, lasting = false) {
  clearTimeout(noticeTimer);
  $("notice").textContent = words;
  $("notice").hidden = !words;
  if (!lasting) noticeTimer = setTimeout(() => ($("notice").hidden = true), 5000);
}

async function post(path, body = {}) {
  try {
    const response = await fetch(path, { method: "POST", body: JSON.stringify({ token, ...body }) });
    const answer = await response.json();
    if (response.ok) return answer;
    notify(answer.reason);
  } catch {
    notify("The table cannot be reached. Try again in a moment.");
  }
  return null;
}

async function sit(where) {
  const answer = await post("/sit", where);
  if (answer) useToken(answer.token);
}

function connect() {
  clearTimeout(retryTimer);
  if (socket) {
    socket.onclose = null;
    socket.onmessage = null;
    socket.close();
  }
  remembered = stored("localStorage", "tokens", []);
  const opened = new WebSocket(`ws://${location.host}/screen`);
  socket = opened;
  opened.onopen = () => {
    opened.send(JSON.stringify({ token, remembered }));
    notify("");
  };
  opened.onmessage = (message) => show(JSON.parse(message.data));
  opened.onclose = () => {
    notify("The table cannot be reached. Nothing is lost; trying again…", true);
    retryTimer = setTimeout(connect, 700);
  };
}

function show(news) {
  Object.assign(state, news);
  document.title = state.you ? `${state.you} · ${state.title}` : state.title;
  document.body.classList.toggle("seated", state.you !== null);
  for (const id of ["title", "status", "trouble"]) {
    if (id in news) $(id).textContent = news[id];
  }
  for (const id of ["middle", "rules", "invitation"]) {
    if (id in news) $(id).innerHTML = news[id];
  }
  $("trouble").hidden = !state.trouble;
  showSeats(news);
  if (news.story) showStory(news.story);
  if (["free", "yours", "you", "lobby", "again"].some((name) => name in news)) showSeating();
  if ("choice" in news) offer(news.choice, (ticket, option) => post("/move", { ticket, option }));
  else highlight();
}

function showSeats(news) {
  if (news.order) {
    const panels = news.order.map((seat) => create("section", { id: `seat${seat}` }));
    $("seats").replaceChildren(...panels);
  }
  for (const seat of state.order ?? []) {
    const panel = $(`seat${seat}`);
    if (news.order || panel.id in news) panel.innerHTML = state[panel.id];
    panel.classList.toggle("due", state.due.includes(seat));
  }
}

function showStory({ from, lines }) {
  const story = $("story");
  const wasAtEnd = story.scrollHeight - story.scrollTop - story.clientHeight < 40;
  if (from === 0) story.replaceChildren();
  for (const line of lines) story.append(create("p", { textContent: line }));
  const latest = [];
  for (let line = story.lastChild; line && latest.length < LATELY; line = line.previousSibling) latest.unshift(line);
  $("lately").replaceChildren(...latest.map(({ textContent }) => create("li", { textContent })));
  $("telling").hidden = false;
  if (wasAtEnd || from === 0) story.scrollTop = story.scrollHeight;
}

function showSeating() {
  const { you, lobby, free, yours, again } = state;
  const back = [];
  for (const [at, name] of yours.entries()) {
    if (name) back.push(button(`Back to ${name}'s seat`, () => useToken(remembered[at])));
  }
  const open = free.map(({ seat, name }) => button(`Play as ${name}`, () => sit({ seat })));
  $("free").replaceChildren(...open, ...back);
  $("naming").hidden = !lobby;
  $("door").hidden = you !== null || !(lobby || open.length || back.length);
  $("joining").open = lobby || free.length > 0;
  $("ending").hidden = !(again || (lobby && you !== null));
  $("start").textContent = lobby ? "Everyone is here: start" : "Play another game";
  $("leave").hidden = you === null;
  $("leave").textContent = `Give up ${you}'s seat`;
}

$("naming").onsubmit = (event) => {
  event.preventDefault();
  sit({ name: $("name").value });
};
$("start").onclick = () => post("/start");
$("leave").onclick = () => {
  if (confirm("Whoever takes this seat next will see its secrets. Give it up?")) post("/leave");
};
// A phone that slept may hold a dead connection without knowing it.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden) connect();
});
window.addEventListener("online", connect);
connect();
