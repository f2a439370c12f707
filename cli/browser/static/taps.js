// Works out which options some taps leave open. It knows nothing of the page.
const isPiece = (key) => key.startsWith("piece:");

// The options, each with its `index`. Where the squares alone tell all moves apart, tapping a piece is `optional`.
export function prepared(options) {
  const squares = ({ taps }) => taps.filter((key) => !isPiece(key));
  const mixed = options.filter((option) => option.taps.some(isPiece) && squares(option).length && !option.free);
  const uses = new Map();
  for (const option of options) uses.set(`${squares(option)}`, (uses.get(`${squares(option)}`) ?? 0) + 1);
  const skipping = new Set(mixed.every((option) => uses.get(`${squares(option)}`) === 1) ? mixed : []);
  return options.map((option, index) => ({
    ...option,
    index,
    taps: skipping.has(option) ? squares(option) : option.taps,
    optional: skipping.has(option) ? option.taps.filter(isPiece) : [],
    shortcuts: option.shortcuts ?? [],
  }));
}

// What an option still needs after these taps, or null if they rule it out.
function remainder({ taps, free, optional }, done) {
  const left = [...taps];
  for (const key of done.filter((each) => !optional.includes(each))) {
    const at = left.indexOf(key);
    if (at < 0 || (at > 0 && !free)) return null;
    left.splice(at, 1);
  }
  return left;
}

export function candidates(options, done) {
  return options.map((option) => ({ ...option, left: remainder(option, done) })).filter(({ left }) => left !== null);
}

// What is lit, and what else would answer to a tap.
export function nextTaps(options, done) {
  const open = candidates(options, done);
  const lit = new Set(open.flatMap(({ left, free }) => (free ? left : left.slice(0, 1))));
  const shortcuts = done.length ? [] : open.flatMap((option) => option.shortcuts);
  for (const key of shortcuts) if (!key.startsWith("square:")) lit.add(key);
  const optional = open.flatMap((option) => option.optional).filter((key) => !done.includes(key));
  return { lit, live: new Set([...lit, ...shortcuts, ...optional]) };
}
