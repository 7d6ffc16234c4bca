// Answers into a notebook's file, and out of one.

const LARGEST_MEGABYTES = 50;

export const sourceOf = (cell) => [cell.source ?? ""].flat().join("").replaceAll("\r\n", "\n");
const nameOf = (cell) => cell.metadata?.nbgrader?.grade_id;

export function fillIn(released, parts) {
  const notebook = structuredClone(released);
  for (const { cell, draft, version } of parts) {
    notebook.cells[cell].source = draft.text.split(/(?<=\n)/);
    if (version) notebook.cells[cell].outputs = version.outputs;
  }
  return `${JSON.stringify(notebook, null, 1)}\n`;
}

async function cellsOf(file) {
  if (file.size > LARGEST_MEGABYTES * 1e6) throw new Error(`${file.name} is over ${LARGEST_MEGABYTES} MB. Clear its outputs first.`);
  try {
    return JSON.parse(await file.text()).cells.filter((cell) => cell.cell_type);
  } catch {
    throw new Error(`${file.name} is not a notebook. Choose the .ipynb file that you saved.`);
  }
}

function isSameCell(saved, released) {
  if (nameOf(saved)) return nameOf(saved) === nameOf(released);
  // Colab keeps a cell's id in its metadata.
  return released.id !== undefined && [saved.id, saved.metadata?.id].includes(released.id);
}

/** Of several copies, the last that is filled in. */
function findAnswer(saved, released, draft) {
  const copies = saved.filter((cell) => isSameCell(cell, released));
  return copies.findLast((cell) => !draft.isBlankText(sourceOf(cell))) ?? copies[0];
}

/** Give each part's cell in the file, and remarks on what the page has no place for. */
export async function readSaved(file, released, parts) {
  const saved = await cellsOf(file);
  const found = new Map(parts.map((part) => [part, findAnswer(saved, released.cells[part.cell], part.draft)]));
  const missing = parts.filter((part) => !found.get(part));
  // Every assignment may have a written answer of the same name, so only code tells them apart.
  const code = parts.filter((part) => part.is_answer && part.is_code);
  if ((code.length ? code : parts).every((part) => missing.includes(part))) {
    throw new Error(`${file.name} has none of this assignment's answer cells, so nothing was changed.`);
  }
  const taken = [...found.values()];
  const given = released.cells.filter((_, index) => !parts.some((part) => part.cell === index));
  const isGiven = (cell) => given.some((other) => isSameCell(cell, other)) || released.cells.map(sourceOf).includes(sourceOf(cell));
  const own = saved.filter((cell) => sourceOf(cell).trim() && !taken.includes(cell) && !isGiven(cell)).length;
  const pictures = taken.some((cell) => Object.keys(cell?.attachments ?? {}).length);
  const remarks = [
    missing.length && `It has no cell for ${missing.map((part) => part.name).join(", ")}.`,
    own && `The page has no place for ${own} of its cells, so a download leaves them out. Copy what your answers need into their boxes.`,
    pictures && "Its pasted pictures are left out.",
  ];
  return {
    answers: [...found].filter(([, cell]) => cell),
    remarks: remarks.filter(Boolean),
  };
}
