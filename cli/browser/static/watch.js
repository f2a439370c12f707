// Draws the panel that --watch puts beside the table: what the last save did, and what `gdl test` makes of the rules.
import { $, create } from "./dom.js";

// Sentences wrap, but a line of the rule file does not, so that the marks under it stay in their place.
function lines(text) {
  const line = (words) => create("span", { textContent: `${words}\n`, className: /^[ \d]{5,} \| /.test(words) ? "excerpt" : "" });
  return text.split("\n").map(line);
}

export function showWatch(watch) {
  $("watch").hidden = !watch;
  document.body.classList.toggle("watched", Boolean(watch));
  if (!watch) return;
  const { outcome, errors, warnings, test } = watch;
  const problem = (className) => (text) => create("pre", { className, tabIndex: 0 }, ...lines(text));
  $("watch").dataset.state = errors.length ? "failed" : test.state;
  $("watch-outcome").textContent = outcome;
  $("watch-problems").replaceChildren(...errors.map(problem("error")), ...warnings.map(problem("warning")));
  $("watch-verdict").textContent = test.summary;
  $("watch-findings").replaceChildren(...test.findings.map((textContent) => create("li", { textContent })));
  $("watch-report").hidden = !test.report;
  $("watch-report").querySelector("pre").replaceChildren(...lines(test.report));
}
