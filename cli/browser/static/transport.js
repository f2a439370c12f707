// How the page reaches its table: by HTTP and a socket. A folder from `gdl share` has another file in this one's place.
import { notify } from "./dom.js";

let socket = null;
let retryTimer = null;

// Sends a request, and gives the status and the answer.
export async function send(path, body) {
  const response = await fetch(path, { method: "POST", body: JSON.stringify(body) });
  return { status: response.status, answer: await response.json() };
}

// Starts the table's messages afresh, in place of any earlier ones. `greeting` gives what the page says of itself.
export function subscribe(greeting, receive) {
  clearTimeout(retryTimer);
  if (socket) {
    socket.onclose = null;
    socket.onmessage = null;
    socket.close();
  }
  const address = new URL("screen", location.href);
  address.protocol = location.protocol === "https:" ? "wss:" : "ws:";
  const opened = new WebSocket(address);
  socket = opened;
  opened.onopen = () => {
    opened.send(JSON.stringify(greeting()));
    notify("");
  };
  opened.onmessage = (message) => receive(JSON.parse(message.data));
  opened.onclose = () => {
    notify("The table cannot be reached. Nothing is lost; trying again…", true);
    retryTimer = setTimeout(subscribe, 700, greeting, receive);
  };
}
