// Keeps the page in step with the server. The server draws and escapes all markup; words go in as text.
import { highlight, offer, redraw } from "./choosing.js";
import { showDock } from "./dock.js";
import { $, all, overflows, withWholeNames } from "./dom.js";
import "./double_taps.js";
import { listen, state } from "./link.js";
import { showLobby } from "./lobby.js";
import { showMenu } from "./menu.js";
import { animateFrom, positions } from "./motion.js";
import { OPENING_LINES, showNews, showStory } from "./news.js";
import { showReading } from "./reading.js";
import { showSharing } from "./sharing.js";
import { drawStage, fitStage, forgetPick, isCramped } from "./stage.js";
import { showWatch } from "./watch.js";

// The goal and a turn give up lines until the table has room enough.
function fitTable() {
  fitStage();
  for (const lines of OPENING_LINES) {
    if (!$("news").matches(".opens.tall") || !isCramped()) return;
    showNews(lines);
    fitStage();
  }
}

function show(news) {
  const title = state.you ? `${state.you} · ${state.title}` : state.title;
  document.title = state.choice || state.sharing?.must_pass ? `Your move · ${title}` : title;
  document.body.classList.toggle("seated", state.you !== null);
  $("title").textContent = state.title;
  $("status").replaceChildren(...withWholeNames(state.status, state.names ?? state.people.map(({ name }) => name)));
  $("trouble").textContent = state.trouble ?? "";
  $("trouble").hidden = !state.trouble;
  $("lobby").hidden = !state.lobby;
  $("game").hidden = state.lobby;
  if ("watch" in news || news.fresh) showWatch(state.watch);
  if ("rules" in news) $("rules").innerHTML = news.rules;
  if ("invitation" in news) for (const place of all(".invitation")) place.innerHTML = news.invitation;
  if (news.story || news.fresh) showStory(news.story ?? { from: 0, lines: [] });
  const before = news.fresh ? null : positions();
  drawStage(news);
  offer(state.choice ?? null);
  showMenu();
  showReading(news);
  showSharing(news);
  if (state.lobby) return showLobby(news);
  showDock();
  if (["choice", "proposal", "sharing"].some((name) => name in news)) redraw();
  else highlight();
  if (news.news || news.fresh || overflows($("news"))) showNews();
  fitTable();
  animateFrom(before);
}

document.addEventListener("narrowed", () => {
  forgetPick();
  fitTable();
});
window.addEventListener("resize", () => {
  if (state.lobby !== false) return;
  redraw();
  showNews();
  fitTable();
});
listen(show);
