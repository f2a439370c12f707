// What a shared page adds to the table: the rules beside the lobby, the record to download, and house rules.
import { $, button, create } from "./dom.js";
import { state } from "./link.js";
import { saved } from "./transport.js";

function download() {
  const href = URL.createObjectURL(new Blob([saved.record], { type: "application/json" }));
  create("a", { href, download: `${state.title}.json` }).click();
}

// The editor is large, so it is fetched only when it is wanted.
async function openHouseRules() {
  $("menu").close();
  (await import("./house_rules.js")).open();
}

const downloader = button("Download this game, with its secrets", download, "quiet");
$("seat-tools").after(create("div", { className: "buttons" }, downloader));
$("open-menu").before(Object.assign(button("House rules", openHouseRules, "quiet"), { id: "open-house" }));
$("gathering").before($("origin"));
$("lobby").append($("about"));
$("picks").hidden = !state.picks;
document.addEventListener("drawn", ({ detail: news }) => {
  if ("rules" in news) $("about").innerHTML = news.rules;
  downloader.parentNode.hidden = state.lobby;
});
