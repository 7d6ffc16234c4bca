// Brings an assignment's page to life: a panel for each part, and the notebook's file.
import { Draft, load, store } from "./draft.js";
import { fillIn, readSaved, sourceOf } from "./notebook.js";
import { Panel } from "./panel.js";
import { Python } from "./python.js";
import { ID_CELL, Version } from "./version.js";

const ONLY_HERE = "Your latest answers are only in this browser. Download your notebook to keep them.";

const exercise = JSON.parse(document.getElementById("editor-exercise").textContent);
const { notebook } = exercise;
const { pathname } = new URL(exercise.address, location.href);
const statics = new URL("../", import.meta.url);
const urls = Object.fromEntries(Object.entries(exercise.urls).map(([name, url]) => [name, new URL(url, statics).href]));
const boxes = await import(urls.boxes).catch(() => import("./plain-boxes.js"));
const python = new Python({ ...urls, page: location.href, files: exercise.files });

const parts = [...document.querySelectorAll("[data-part]")].map((element) => {
  const part = { ...JSON.parse(element.dataset.part), element };
  if (part.is_editable) part.draft = new Draft(`draft:${pathname}:${part.name}`, sourceOf(notebook.cells[part.cell]));
  return part;
});
const editable = parts.filter((part) => part.draft);
const idPart = editable.find((part) => part.name === ID_CELL && !part.is_answer && sourceOf(notebook.cells[part.cell]).includes("show_version"));
const version = idPart && (idPart.version = new Version(`version:${pathname}`, idPart.draft));

/** The code cells down to this part's last check, as runner.py takes them. */
function cellsFor({ cell, checks }) {
  const last = Math.max(cell, ...Object.keys(checks));
  return notebook.cells.slice(0, last + 1).flatMap((released, index) => {
    const part = parts.find((part) => part.cell === index);
    if (released.cell_type !== "code") return [];
    return {
      name: part?.name ?? released.metadata.nbgrader?.grade_id ?? `cell ${index + 1}`,
      source: part?.draft?.text ?? sourceOf(released),
      role: exercise.tests.includes(index) ? "test" : part?.is_answer ? "answer" : "given",
      shown: index === cell || index in checks,
    };
  });
}

const panels = parts.map((part) => new Panel(part, { boxes, python, cellsFor, urls, sections: exercise.sections }));
const allText = () => JSON.stringify(editable.map(({ draft }) => draft.text));
/** The answers as they last went into a file, or came from one. */
let filed;
const noteFiled = () => store(`filed:${pathname}`, (filed = allText()));
const isOnlyHere = () => editable.some(({ draft }) => !draft.isBlank) && ![filed, load(`filed:${pathname}`)].includes(allText());

function sayIfOnlyHere() {
  const words = isOnlyHere() ? ONLY_HERE : "";
  for (const status of document.querySelectorAll(".editor-files .editor-status")) {
    if (status.textContent !== words) status.textContent = words;
  }
}

function download() {
  const file = new Blob([fillIn(notebook, editable)], { type: "application/x-ipynb+json" });
  const name = decodeURIComponent(pathname.split("/").at(-1));
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
  noteFiled();
  sayIfOnlyHere();
  const blank = editable.filter((part) => part.is_answer && part.draft.isBlank).map((part) => part.name);
  if (version && !version.typed) blank.push("your student id");
  const state = blank.length ? `Still blank: ${blank.join(", ")}.` : "Every part has an answer.";
  return [`Downloaded ${name}.`, state, version?.remark].filter(Boolean).join(" ");
}

async function open(file) {
  const { answers, remarks } = await readSaved(file, notebook, editable);
  for (const [part, cell] of answers) {
    part.draft.replace(sourceOf(cell));
    part.version?.opened(cell);
  }
  if (answers.length === editable.length) noteFiled();
  sayIfOnlyHere();
  return [`Opened ${file.name}. Any work that it replaced is under “Earlier drafts”.`, ...remarks].join(" ");
}

for (const bar of document.querySelectorAll(".editor-files")) {
  const [status, chooser] = [bar.querySelector(".editor-status"), bar.querySelector("input")];
  bar.querySelector('[data-action="download"]').onclick = () => (status.textContent = download());
  bar.querySelector('[data-action="open"]').onclick = () => chooser.click();
  chooser.onchange = async () => {
    status.textContent = await open(chooser.files[0]).catch((error) => error.message);
    chooser.value = "";
  };
}
/** Or else a browser may drop the drafts when it is short of space. */
let persisting;
for (const { draft } of editable) {
  draft.addEventListener("change", () => {
    panels.forEach((panel) => panel.markIfStale());
    sayIfOnlyHere();
    persisting ??= navigator.storage?.persist?.().catch(() => false);
  });
}
sayIfOnlyHere();

// A private window or a shared computer forgets its drafts, and no page can tell that it is in one.
// So leaving asks first, unless it is for another page of the book and the drafts are stored.
let leftForTheBook = -Infinity;
addEventListener("click", ({ target }) => {
  if (target.closest?.("a[href]")?.origin === location.origin) leftForTheBook = performance.now();
});
addEventListener("beforeunload", (event) => {
  const isSafe = performance.now() - leftForTheBook < 1000 && editable.every(({ draft }) => draft.isSaved);
  const wouldLose = isOnlyHere() || (editable.some(({ draft }) => !draft.isSaved) && filed !== allText());
  if (wouldLose && !isSafe) event.preventDefault();
});

for (const element of document.querySelectorAll(".editor, .editor-files, .editor-intro, .editor-keys")) element.hidden = false;
for (const stub of document.querySelectorAll(".editor-stub")) stub.classList.add("replaced");
document.querySelector(".editor-fallback").hidden = true;
