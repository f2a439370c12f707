// The boxes in which a player types words of their own over a card's. Each stands in its place in the card's sentence.
import { $, create } from "./dom.js";

function labelled(box, { name }) {
  return create("label", {}, create("small", { textContent: name.replaceAll("_", " ") }), box);
}

// A choice's `sentence` has words, and numbers that stand for its `blanks`. A blank that it lacks comes after it.
export function offerWriting(choice, send) {
  const { blanks = [], sentence = [] } = choice ?? {};
  const boxes = blanks.map(({ name, printed, most }) =>
    create("input", { ariaLabel: `Your own ${name.replaceAll("_", " ")}`, placeholder: printed, maxLength: most, autocomplete: "off" }),
  );
  const parts = [...sentence, ...[...blanks.keys()].filter((at) => !sentence.includes(at))].map((part, place, whole) => {
    if (typeof part === "string") return create("span", { textContent: part });
    return whole.indexOf(part) === place ? labelled(boxes[part], blanks[part]) : create("i", { textContent: blanks[part].name });
  });
  $("writing").hidden = !blanks.length;
  $("writing").replaceChildren(...parts, create("button", { textContent: "Use my words" }));
  // Enter sends only a whole sentence. To keep some of the printed words, there is the button.
  $("writing").onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !boxes.includes(event.target)) return;
    const inOrder = [...$("writing").querySelectorAll("input")];
    const next = inOrder[inOrder.indexOf(event.target) + 1] ?? inOrder.find(({ value, placeholder }) => placeholder && !value.trim());
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  $("writing").onsubmit = (event) => {
    event.preventDefault();
    send(boxes.map(({ value }) => value));
  };
}
