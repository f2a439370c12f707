// Keeps values in the browser from one visit to the next. A browser may refuse, and then nothing is kept.
const outcome = (request) => new Promise((done, fail) => Object.assign(request, { onsuccess: () => done(request.result), onerror: fail }));
let database = null;

async function open(mode) {
  database ??= outcome(Object.assign(indexedDB.open("gdl"), { onupgradeneeded: ({ target }) => target.result.createObjectStore("kept") }));
  return (await database).transaction("kept", mode).objectStore("kept");
}

export async function recall(key) {
  try {
    return await outcome((await open("readonly")).get(key));
  } catch {
    return undefined;
  }
}

// Gives whether the value was kept.
export async function keep(key, value) {
  try {
    const store = await open("readwrite");
    store.put(value, key);
    store.transaction.commit();
    return await new Promise((done) => Object.assign(store.transaction, { oncomplete: () => done(true), onabort: () => done(false) }));
  } catch {
    return false;
  }
}
