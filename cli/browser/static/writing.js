// The boxes in which a player types words of their own over a card's.
import { $, create } from "./dom.js";

export function offerWriting(blanks, send) {
  $("writing").hidden = !blanks;
  const boxes = (blanks ?? []).map(({ name, printed, most }) =>
    create("input", { ariaLabel: `Your own ${name}`, placeholder: printed, maxLength: most, autocomplete: "off" }),
  );
  $("writing").replaceChildren(...boxes, create("button", { textContent: "Use my words" }));
  $("writing").onsubmit = (event) => {
    event.preventDefault();
    send(boxes.map(({ value }) => value));
  };
}
