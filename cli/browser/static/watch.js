// Draws the panel that --watch puts beside the table: what the last save did, and what `gdl test` makes of the rules.
import { $, create } from "./dom.js";

// Sentences wrap, but a line of the rule file does not, so that the marks under it stay in their place.
function line({ text, is_excerpt: isExcerpt }) {
  return create("span", { textContent: `${text}\n`, className: isExcerpt ? "excerpt" : "" });
}

// Gives an element for each error and warning.
export function problems({ errors, warnings }) {
  const problem = (kind) => (lines) => create("pre", { className: `problem ${kind}`, tabIndex: 0 }, ...lines.map(line));
  return [...errors.map(problem("error")), ...warnings.map(problem("warning"))];
}

export function showWatch(watch) {
  $("watch").hidden = !watch;
  document.body.classList.toggle("watched", Boolean(watch));
  if (!watch) return;
  const { outcome, errors, test } = watch;
  $("watch").dataset.state = errors.length ? "failed" : test.state;
  $("watch-outcome").textContent = outcome;
  $("watch-problems").replaceChildren(...problems(watch));
  $("watch-verdict").textContent = test.summary;
  $("watch-findings").replaceChildren(...test.findings.map((textContent) => create("li", { textContent })));
  $("watch-report").hidden = !test.report;
  $("watch-report").querySelector("pre").textContent = test.report;
}
