// Small helpers for the page. Words always go in as text.
export const wide = matchMedia("(min-width: 900px) and (min-height: 500px)"); // room for every player's things at once
let noticeTimer = null;

export function $(id) {
  return document.getElementById(id);
}

export function all(selector, within = document) {
  return [...within.querySelectorAll(selector)];
}

export function create(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function button(textContent, onclick, className = "") {
  return create("button", { textContent, onclick, className });
}

export function overflows(element) {
  return element.scrollHeight > element.clientHeight + 1 || element.scrollWidth > element.clientWidth + 1;
}

// The text as nodes, with each name in an element that is never broken across lines.
export function withWholeNames(text, names) {
  if (!names?.length) return [text];
  const longestFirst = [...names].sort((one, other) => other.length - one.length);
  const escaped = longestFirst.map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  const parts = text.split(new RegExp(`(?<![\\p{L}\\p{N}])(${escaped.join("|")})(?![\\p{L}\\p{N}])`, "u"));
  return parts.map((part, at) => (at % 2 ? create("span", { className: "name", textContent: part }) : part));
}

export function notify(words, lasting = false) {
  clearTimeout(noticeTimer);
  $("notice").textContent = words;
  $("notice").hidden = !words;
  if (!lasting) noticeTimer = setTimeout(() => ($("notice").hidden = true), 3000 + 40 * words.length);
}
