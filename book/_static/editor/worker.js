// Loads Pyodide once, and NumPy once it is wanted. Hands each job to runner.py.

const OWN_FOLDER = "/editor";
const OWN_MODULES = ["runner", "page_axes", "page_axis", "page_imports", "page_pyplot", "page_styles", "page_unknown"];
let pyodide;
let hasNumPy = false;

const failToLoad = () => self.postMessage({ failure: "Python could not be loaded. Check your connection and run again." });

// When its .wasm file fails, Pyodide logs that and waits for ever.
const instantiate = WebAssembly.instantiateStreaming;
WebAssembly.instantiateStreaming = (...given) => {
  const instance = instantiate(...given);
  instance.catch(failToLoad);
  return instance;
};

async function copyIn(name, base, folder) {
  const response = await fetch(new URL(name.split("/").map(encodeURIComponent).join("/"), base));
  if (!response.ok) throw new Error(response.statusText);
  const path = `${folder}/${name}`;
  pyodide.FS.mkdirTree(pyodide.PATH.dirname(path));
  pyodide.FS.writeFile(path, new Uint8Array(await response.arrayBuffer()));
}

async function load(sources, cells) {
  if (!pyodide) {
    pyodide = await (await import(sources.pyodide)).loadPyodide();
    await Promise.all([
      ...OWN_MODULES.map((name) => copyIn(`${name}.py`, import.meta.url, OWN_FOLDER)),
      ...sources.files.map((name) => copyIn(name, sources.page, pyodide.FS.cwd())),
    ]);
    pyodide.runPython(`import sys; sys.path.append("${OWN_FOLDER}"); import runner`);
  }
  if (!hasNumPy && (sources.files.length || cells.some(({ source }) => /numpy|\.hist\(/.test(source)))) {
    self.postMessage({ progress: "Loading NumPy…" });
    await pyodide.loadPackage(sources.numpy ?? "numpy");
    pyodide.runPython("import numpy");
    hasNumPy = true;
  }
}

self.onmessage = async ({ data: { sources, cells } }) => {
  try {
    await load(sources, cells);
  } catch {
    return failToLoad();
  }
  self.postMessage({ progress: "Running…", running: true });
  try {
    const report = pyodide.pyimport("runner").run(JSON.stringify(cells), (printed) => self.postMessage({ printed }));
    self.postMessage({ report: JSON.parse(report) });
  } catch {
    self.postMessage({ failure: "Python stopped abruptly, perhaps out of memory. Your code is kept." });
  }
};
