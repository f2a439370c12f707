// How a shared page reaches its table: in a worker. This also saves the game, and stops a worker that takes too long.
import { $, notify } from "./dom.js";
import { keep, recall } from "./keeping.js";
import { fragment, linked } from "./links.js";

const PATIENCE = 4000; // ms for which the worker can be busy before the page offers to stop it
const STOPPED = { status: 409, answer: { reason: "The game is stopped." } };
// Each link has a saved game of its own, so that opening one takes nothing away.
export const place = location.pathname.replace(/index\.html$/, "") + fragment;
export const setup = fetch("game.json", { cache: "no-cache" }).then((response) => response.json());
export let saved = {}; // what the table last gave to be saved, or else what the link says
const awaited = new Map(); // the function that takes each request's answer, by the request's number
let requests = 0;
let table = null; // a promise of the worker, unless it is stopped
let receiver = null;
let watchdog = null;
let trouble = "";

export async function startWorker(isTest, onmessage, onerror) {
  const first = { setup: await setup, saved, isTest };
  const worker = new Worker("worker.js", { type: "module" });
  worker.onmessage = ({ data }) => onmessage(data);
  worker.onerror = (failure) => {
    console.error(failure.message);
    onerror();
  };
  worker.postMessage(first);
  return worker;
}

export async function send(path, body) {
  if (!table) return STOPPED;
  const number = ++requests;
  table.then((worker) => worker.postMessage(JSON.stringify({ number, path, body })));
  return new Promise((answer) => awaited.set(number, answer));
}

export function subscribe(_, receive) {
  if (receiver) return; // unlike a socket, a worker is still there after the device has slept
  receiver = receive;
  table = firstStart();
  greet();
}

async function firstStart() {
  const kept = await recall(`game ${place}`);
  const fromLink = fragment && !kept ? await linked() : {};
  if (!fromLink) trouble = "This link is damaged or cut short, so this is the game without its house rule.";
  saved = kept ?? fromLink ?? {};
  // A name can be typed while Python starts.
  $("gathering").hidden = Boolean(saved.names?.length);
  const nobody = { you: null, held: [], people: [], free: [], yours: [] };
  receiver({ fresh: true, lobby: true, title: $("title").textContent, status: "Getting the game ready…", ...nobody });
  return startTable();
}

function startTable() {
  return startWorker(false, hear, () => stop("The game could not be loaded, or has broken down."));
}

async function greet() {
  const { status, answer } = await send("screen", {});
  if (status !== 200) return;
  $("gathering").hidden = false;
  trouble ||= answer.trouble;
  showOrigin();
  if (saved.record) notify($("origin").textContent);
}

// Says if the rules are not the game's own, or not those that were asked for.
function showOrigin() {
  const ofLink = saved.title
    ? `Your link is to a variant: “${saved.title}”. It is somebody's house rule, and not part of the game itself.`
    : "The house rule of your link is not in play. You can find it under “House rules”.";
  $("origin").textContent = saved.title && fragment ? ofLink : trouble || (fragment && ofLink);
  $("origin").hidden = !$("origin").textContent;
}

function hear({ busy, news, saved: latest, replies }) {
  clearTimeout(watchdog);
  if (busy) return (watchdog = setTimeout(() => ($("slow").hidden = false), PATIENCE));
  $("slow").hidden = true;
  if (latest) {
    saved = latest;
    showOrigin();
    keep(`game ${place}`, saved).then((isKept) => isKept || notify("This browser keeps nothing, so a reload will lose the game."));
  }
  if (news && Object.keys(news).length) receiver(news);
  for (const { number, status, answer } of replies) {
    awaited.get(number)({ status, answer });
    awaited.delete(number);
  }
}

function stop(words) {
  table?.then((worker) => worker.terminate());
  table = null;
  clearTimeout(watchdog);
  for (const answer of awaited.values()) answer(STOPPED);
  awaited.clear();
  $("slow").hidden = true;
  $("stopped").hidden = false;
  $("stopped").firstChild.textContent = words;
}

function restart() {
  $("stopped").hidden = true;
  table = startTable();
  greet();
}

$("stop").onclick = () => stop("The game is stopped.");
$("go-on").onclick = restart;
$("afresh").onclick = () => {
  saved = { names: saved.names ?? [] };
  trouble = "";
  restart();
};
window.addEventListener("hashchange", () => location.reload());
