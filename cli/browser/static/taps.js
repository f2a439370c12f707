// Works out which options some taps leave open. It knows nothing of the page.
export const isSquare = (key) => key.startsWith("square:");

// The options, each with its `index`.
export function prepared(options) {
  return options.map((option, index) => ({ optional: [], shortcuts: [], ...option, index }));
}

// What an option still needs after these taps, or null if they rule it out. Only squares have to come in order.
function remainder({ taps, free, optional }, done) {
  const left = [...taps];
  for (const key of done) {
    const at = left.indexOf(key);
    if (at < 0 && optional.includes(key)) continue;
    if (at < 0 || (!free && isSquare(key) && at !== left.findIndex(isSquare))) return null;
    left.splice(at, 1);
  }
  return left;
}

export function candidates(options, done) {
  return options.map((option) => ({ ...option, left: remainder(option, done) })).filter(({ left }) => left !== null);
}

// The options that these taps make whole.
export function completed(options, done) {
  return candidates(options, done).filter(({ left, keeps_dice }) => !left.length && (done.length || keeps_dice));
}

// What is lit, and what else would answer to a tap.
export function nextTaps(options, done) {
  const open = candidates(options, done);
  const optional = open.flatMap((option) => option.optional).filter((key) => !done.includes(key));
  const shortcuts = done.length ? [] : open.flatMap((option) => option.shortcuts);
  const lit = new Set([
    ...open.flatMap(({ left, free }) => (free ? left : left.slice(0, 1))),
    ...optional.filter(isSquare),
    ...open.filter(({ taps }) => !taps.length && !done.length).flatMap((option) => option.shortcuts),
  ]);
  const unordered = open.flatMap(({ left }) => [...left.filter((key) => !isSquare(key)), ...left.filter(isSquare).slice(0, 1)]);
  return { lit, live: new Set([...lit, ...shortcuts, ...optional, ...unordered]) };
}
