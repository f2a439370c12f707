// Keeps the page in step with the server. The server draws and escapes all markup; words go in as text.
import { button, offer, refresh } from "./choosing.js";

const $ = (id) => document.getElementById(id);
const screen = {};
const LATELY = 3;
const REMEMBERED = 20;
let socket = null;
let retry = null;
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

function hold(held) {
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

async function ask(path, body = {}) {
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
  const answer = await ask("/sit", where);
  if (answer) hold(answer.token);
}

function connect() {
  clearTimeout(retry);
  if (socket) {
    socket.onclose = socket.onmessage = null;
    socket.close();
  }
  remembered = stored("localStorage", "tokens", []);
  const opened = (socket = new WebSocket(`ws://${location.host}/screen`));
  opened.onopen = () => {
    opened.send(JSON.stringify({ token, remembered }));
    notify("");
  };
  opened.onmessage = (message) => show(JSON.parse(message.data));
  opened.onclose = () => {
    notify("The table cannot be reached. Nothing is lost; trying again…", true);
    retry = setTimeout(connect, 700);
  };
}

function show(news) {
  Object.assign(screen, news);
  document.title = screen.you ? `${screen.you} · ${screen.title}` : screen.title;
  document.body.classList.toggle("seated", screen.you !== null);
  for (const id of ["title", "status", "trouble"]) if (id in news) $(id).textContent = news[id];
  for (const id of ["middle", "rules", "invitation"]) if (id in news) $(id).innerHTML = news[id];
  $("trouble").hidden = !screen.trouble;
  showSeats(news);
  if (news.story) showStory(news.story);
  if (["free", "yours", "you", "lobby", "again"].some((name) => name in news)) showDoor();
  if ("choice" in news) offer(news.choice, (ticket, option) => ask("/move", { ticket, option }));
  else refresh();
}

function showSeats(news) {
  if (news.order) {
    const panels = news.order.map((seat) => Object.assign(document.createElement("section"), { id: `seat${seat}` }));
    $("seats").replaceChildren(...panels);
  }
  for (const seat of screen.order ?? []) {
    const panel = $(`seat${seat}`);
    if (news.order || panel.id in news) panel.innerHTML = screen[panel.id];
    panel.classList.toggle("due", screen.due.includes(seat));
  }
}

function showStory({ from, lines }) {
  const story = $("story");
  const wasAtEnd = story.scrollHeight - story.scrollTop - story.clientHeight < 40;
  const line = (element) => (textContent) => Object.assign(document.createElement(element), { textContent });
  if (!from) story.replaceChildren();
  for (const words of lines) story.append(line("p")(words));
  $("lately").replaceChildren(...[...story.children].slice(-LATELY).map((each) => line("li")(each.textContent)));
  $("telling").hidden = false;
  if (wasAtEnd || !from) story.scrollTop = story.scrollHeight;
}

function showDoor() {
  const { you, lobby, free, yours, again } = screen;
  const back = yours.flatMap((name, at) => (name ? [button(`Back to ${name}'s seat`, () => hold(remembered[at]))] : []));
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
$("start").onclick = () => ask("/start");
$("leave").onclick = () => confirm("Whoever takes this seat next will see its secrets. Give it up?") && ask("/leave");
// A phone that slept may hold a dead connection without knowing it.
document.addEventListener("visibilitychange", () => document.hidden || connect());
window.addEventListener("online", connect);
connect();
