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
  // Any other word is matched whole, so that no name is found inside it. Safari before 16.4 has no lookbehind.
  const nameOrWord = new RegExp(`(${escaped.join("|")})(?![\\p{L}\\p{N}])|[\\p{L}\\p{N}]+.?`, "gu");
  const nodes = [];
  let end = 0;
  for (const { 1: name, index } of text.matchAll(nameOrWord)) {
    if (!name) continue;
    nodes.push(text.slice(end, index), create("span", { className: "name", textContent: name }));
    end = index + name.length;
  }
  return [...nodes, text.slice(end)];
}

export function notify(words, lasting = false) {
  clearTimeout(noticeTimer);
  $("notice").textContent = words;
  $("notice").hidden = !words;
  if (!lasting) noticeTimer = setTimeout(() => ($("notice").hidden = true), 3000 + 40 * words.length);
}
