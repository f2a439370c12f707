// The panel of house rules: the table follows each change that works, and the rule can be tested and passed on.
import { $ } from "./dom.js";
import { createEditor } from "./editor.js";
import { keep, recall } from "./keeping.js";
import { request } from "./link.js";
import { fragment, linkTo, linked } from "./links.js";
import { place, saved, setup, startWorker } from "./transport.js";
import { problems } from "./watch.js";

const PAUSE = 400; // ms without typing, after which the text is tried
const { game, highlighting } = await setup;
const original = (fragment && (await linked())?.rule) || game.suggestions;
const editor = createEditor($("editor"), (await recall(`draft ${place}`)) ?? saved.rule ?? original, highlighting, edited);
let timer = null;
let trying = Promise.resolve(); // one text is tried at a time
let tester = null; // a promise of the worker that is testing

export function open() {
  show(true);
  if (editor.text !== (saved.rule ?? game.suggestions)) follow();
}

function show(isOpen) {
  $("house").hidden = !isOpen;
  window.dispatchEvent(new Event("resize"));
}

function edited() {
  keep(`draft ${place}`, editor.text);
  endTest("");
  $("house-link").hidden = true;
  clearTimeout(timer);
  timer = setTimeout(follow, PAUSE);
}

// Has the table follow the text as it is now, and gives whether the text works.
function follow() {
  clearTimeout(timer);
  trying = trying.then(async () => {
    const { text } = editor;
    const isInForce = text === saved.rule && saved.variants.includes(game.rule_file);
    if (isInForce && $("house").dataset.state !== "failed") return true;
    const { status, answer } = await request("rule", { text });
    const works = status === 200 && !answer.errors.length;
    $("house").dataset.state = works ? "" : "failed";
    $("house-outcome").textContent = answer.outcome ?? answer.reason;
    $("house-problems").replaceChildren(...(status === 200 ? problems(answer) : []));
    if (text === editor.text) editor.mark(answer.marks ?? []);
    return works;
  });
  return trying;
}

function endTest(summary, passed, report = "") {
  tester?.then((worker) => worker.terminate());
  tester = null;
  $("house-test").textContent = "Test";
  Object.assign($("house-verdict"), { textContent: summary, className: passed === undefined ? "" : passed ? "passed" : "failed" });
  $("house-report").textContent = report;
}

function hearTest({ progress, verdict }) {
  if (verdict) return endTest(verdict.summary, verdict.passed, verdict.report);
  if (!progress) return;
  const { doing, done, total } = progress;
  $("house-verdict").textContent = total ? `${doing}: ${done} of ${total}` : done ? `${doing}: ${done}` : `${doing}…`;
}

$("house-test").onclick = async () => {
  if (tester) return endTest("The test was stopped.");
  if (!(await follow())) return endTest("Mend the errors first.", false);
  endTest("Getting ready…");
  $("house-test").textContent = "Stop the test";
  tester = startWorker(true, hearTest, () => endTest("The test broke down.", false));
};
$("house-copy").onclick = async () => {
  if (!(await follow())) return endTest("Mend the errors first.", false);
  const field = $("house-link").querySelector("input");
  field.value = await linkTo(saved);
  $("house-link").hidden = false;
  field.select();
  const isCopied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
  $("house-link").firstChild.textContent = isCopied ? "The link is copied." : "Copy this link:";
};
$("house-reset").onclick = () => confirm("Throw away your changes to this house rule?") && editor.replace(original);
$("house-close").onclick = () => show(false);
$("house").onkeydown = (event) => event.stopPropagation(); // the table has keys of its own
