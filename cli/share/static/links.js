// A house rule in an address. It is in the fragment, which a browser never sends to the web host.
const PREFIX = "#rule=";
const LONGEST = 1_000_000; // characters; a short link can unpack to any length

export async function linkTo({ rule, variants, settings, players }) {
  const packed = new Blob([JSON.stringify({ rule, variants, settings, players })]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const digits = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `${location.href.split("#")[0]}${PREFIX}${digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

export const fragment = location.hash.startsWith(PREFIX) ? location.hash : "";

// Gives the rule and the picks in this page's address, or null if they cannot be read. They come from a stranger.
export async function linked() {
  try {
    const digits = atob(fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(digits, (digit) => digit.charCodeAt(0))]).stream();
    const reader = packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let part; !(part = await reader.read()).done; ) if ((text += part.value).length > LONGEST) return null;
    const { rule, variants, settings, players } = JSON.parse(text);
    return {
      rule: String(rule ?? ""),
      variants: variants.map(String),
      settings: Object.fromEntries(Object.entries(settings).map(([name, value]) => [name, String(value)])),
      players: Number.isSafeInteger(players) ? players : null,
    };
  } catch {
    return null;
  }
}
