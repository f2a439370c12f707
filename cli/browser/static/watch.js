// Draws the panel that --watch puts beside the table: what the last save did, and what `gdl test` makes of the rules.
import { $, create } from "./dom.js";

// Sentences wrap, but a line of the rule file does not, so that the marks under it stay in their place.
function line({ text, is_excerpt: isExcerpt }) {
  return create("span", { textContent: `${text}\n`, className: isExcerpt ? "excerpt" : "" });
}

export function showWatch(watch) {
  $("watch").hidden = !watch;
  document.body.classList.toggle("watched", Boolean(watch));
  if (!watch) return;
  const { outcome, errors, warnings, test } = watch;
  const problem = (className) => (lines) => create("pre", { className, tabIndex: 0 }, ...lines.map(line));
  $("watch").dataset.state = errors.length ? "failed" : test.state;
  $("watch-outcome").textContent = outcome;
  $("watch-problems").replaceChildren(...errors.map(problem("error")), ...warnings.map(problem("warning")));
  $("watch-verdict").textContent = test.summary;
  $("watch-findings").replaceChildren(...test.findings.map((textContent) => create("li", { textContent })));
  $("watch-report").hidden = !test.report;
  $("watch-report").querySelector("pre").textContent = test.report;
}
