// What surrounds an answer: its files, what the grader noticed, and the rest of the notebook.
function fileView({ name, text, data, picture }) {
  const title = h("p", {}, h("b", {}, h("bdi", {}, name)), " ");
  if (picture) return [title, h("img", { src: `data:${picture};base64,${data}`, alt: name })];
  if (text !== undefined) return [title, h("pre", {}, text)];
  if (data === undefined) {
    title.append(h("small", {}, "was handed in, but not kept. Look in the download."));
  } else {
    const bytes = () => Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
    const save = button("", "Download", () => download(name.split("/").pop(), bytes()));
    save.setAttribute("aria-label", `Download ${name}`);
    title.append(save);
  }
  return title;
}

const list = (lines) => (lines.length ? h("ul", {}, lines.map((line) => h("li", {}, line))) : null);

function filesOf({ files }) {
  return files.length ? h("div.files", {}, h("h2", {}, "Also handed in"), files.map(fileView)) : null;
}

function noticed({ tests, notes }, others = []) {
  const { score, points, failed, mistakes } = tests;
  const lines = present([
    points && `The tests gave ${number(score)} of ${number(points)}.`,
    mistakes.map((mistake) => `Likely mistake: ${mistake}.`),
    !mistakes.length && failed.length && `Failed: ${failed.join("; ")}.`,
    others,
    notes,
  ]);
  return lines.length ? fold("What the grader noticed", true, list(lines)) : null;
}

const restOfWork = ({ work }) => work && fold("Their notebook", true, h("div.notebook", { html: work }));

/** Names stay hidden until asked for. A pack has none. */
function nameButton({ who }) {
  const reveal = ({ target }) => (target.textContent = who);
  return who && button(".plain", "Show name", reveal);
}
