// Runs gdl's Python on Pyodide, away from the page, which can end it at any time. It hosts the table, or runs one test.
import { keep, recall } from "./keeping.js";

const APP = "/python.zip";
const WASM = "application/wasm";
// This runs as Python starts. Python compiles each module from a zip file twice unless it remembers the last one.
// Nearly all that it makes at the start is kept, so it need not look for garbage until then.
const SITE_CUSTOMIZE = `
import _functools, gc, sys, zipimport
zipimport._compile_source = _functools._lru_cache_wrapper(zipimport._compile_source, 1, False, tuple)
gc.disable()
sys.dont_write_bytecode = True
`;
const WARM_UP = `
import gc, sys
sys.path.append("${APP}")
from gdl.cli.share import host
host.warm_up()
gc.freeze()
gc.set_threshold(100_000)
gc.enable()
`;

// Gives Pyodide with gdl loaded. The first visit keeps a snapshot of its memory, from before any rule file was read.
async function start({ runtime, checksums }) {
  const files = {};
  for (const [name, integrity] of Object.entries(checksums)) {
    const address = name === "python.zip" ? `${name}?${encodeURIComponent(integrity)}` : runtime + name;
    files[name] = fetch(address, { integrity });
  }
  // Pyodide gets only the files that have been checked. Their types may be wrong, as a web host need not know them.
  self.fetch = async (url) => {
    const response = await files[String(url).split("/").pop()];
    // A browser keeps the machine code that it has made of WebAssembly only if it is given the response itself.
    return response.headers.get("Content-Type") === WASM ? response : new Response(response.body, { headers: { "Content-Type": WASM } });
  };
  const bytes = async (name) => new Uint8Array(await (await files[name]).arrayBuffer());
  const load = async (name) => import(URL.createObjectURL(new Blob([await bytes(name)], { type: "text/javascript" })));
  const version = JSON.stringify([checksums, SITE_CUSTOMIZE, WARM_UP]);
  const kept = await recall("snapshot");
  const [{ loadPyodide }, { default: createModule }, snapshot] = await Promise.all([
    load("pyodide.mjs"),
    load("pyodide.asm.mjs"),
    kept?.version === version ? kept.memory.arrayBuffer().catch(() => undefined) : undefined,
    ...Object.values(files),
  ]);
  const python = await loadPyodide({
    indexURL: new URL(runtime, location.href).href,
    _makeSnapshot: !snapshot,
    _loadSnapshot: snapshot,
    fsInit: (system, { sitePackages }) => system.writeFile(`${sitePackages}/sitecustomize.py`, SITE_CUSTOMIZE),
    async createPyodideModule(settings) {
      const module = await createModule(settings);
      if (snapshot) module.growMemory(snapshot.byteLength);
      return module;
    },
  });
  python.FS.writeFile(APP, await bytes("python.zip"));
  if (!snapshot) {
    python.runPython(WARM_UP);
    keep("snapshot", { version, memory: new Blob([python.makeMemorySnapshot()]) });
  }
  return python;
}

function host(step) {
  let timer = null;
  function run(request) {
    clearTimeout(timer);
    postMessage({ busy: true });
    const done = JSON.parse(step(request));
    postMessage(done);
    if (done.wait !== null) timer = setTimeout(run, 1000 * done.wait);
  }
  return run;
}

const early = []; // requests that came while Python was starting
onmessage = async ({ data: { setup, saved, isTest } }) => {
  onmessage = ({ data }) => early.push(data);
  try {
    const python = await start(setup);
    const given = [JSON.stringify(setup.game), JSON.stringify(saved)];
    postMessage({ busy: true });
    if (isTest) {
      const progress = (doing, done, total) => postMessage({ progress: { doing, done, total } });
      return postMessage({ verdict: JSON.parse(python.pyimport("gdl.cli.share.testing").run(...given, progress)) });
    }
    const run = host(python.pyimport("gdl.cli.share.host").open_table(...given));
    onmessage = ({ data }) => run(data);
    for (const request of early) run(request);
  } catch (failure) {
    reportError(failure);
  }
};
