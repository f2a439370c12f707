// A device that several people share: asks for it to be passed on, and lets each of them look at their own things.
import { $, button, notify, withWholeNames } from "./dom.js";
import { post, state } from "./link.js";

function pass(label, seat, className) {
  const onclick = () => {
    $("menu").close();
    post("pass", { seat });
  };
  return button(label, onclick, className);
}

export function showSharing(news) {
  if (!["fresh", "sharing", "held", "choice"].some((name) => name in news)) return;
  const { must_pass: mustPass, private: isPrivate } = state.sharing ?? {};
  const hide = () => pass(`Hide ${state.you}'s things`, undefined, "quiet");
  const others = state.sharing ? state.held.filter((seat) => !isPrivate || seat !== state.seat) : [];
  $("seat-tools").replaceChildren(...others.map((seat) => pass(`I am ${state.names[seat]}`, seat, "quiet")), ...(isPrivate ? [hide()] : []));
  if (state.sharing && news.fresh) notify(""); // a reason that was given to the last person may tell a secret
  $("passing").hidden = !(mustPass || (isPrivate && !state.choice));
  if ($("passing").hidden) return;
  const words = mustPass ? `Pass the device to ${state.you}.` : `Only ${state.you} should be looking.`;
  $("passing").firstChild.replaceChildren(...withWholeNames(words, state.names));
  $("passing").lastChild.replaceChildren(mustPass ? pass(`I am ${state.you}, and nobody else can see`, state.seat) : hide());
}
