// Shows what runner.py reported. Whatever the reader's code printed stays text.
import { add } from "./dom.js";

/** The checker wraps its prose at 88 columns for a notebook. A phone needs to wrap it itself. */
function unwrap(text) {
  const isWrapped = (line, word) => line.length <= 88 && line.length + 1 + word.length > 88;
  return text.replace(/(?<=^(\S.*))\n(?=(\S+))/gm, (lineBreak, line, word) => (isWrapped(line, word) ? " " : lineBreak));
}

/** What stands between backticks is set as code. */
function addWords(parent, text) {
  for (const [index, piece] of text.split(/`([^`\n]+)`/).entries()) {
    if (index % 2) add(parent, "code", "", piece);
    else parent.append(piece);
  }
}

function addResult(parent, outcome, title) {
  const result = add(parent, "div", `editor-result ${outcome}`);
  add(result, "strong", "", title);
  return result;
}

/** A long text scrolls, so the keyboard must reach it. */
function addText(result, text = "") {
  return Object.assign(add(result, "samp", "", text), { tabIndex: 0 });
}

function addHint(result, { mistake, hint, section }, sections) {
  const advice = add(result, "p", "editor-hint");
  addWords(add(advice, "b"), `Likely mistake: ${mistake}.`);
  addWords(advice, ` ${hint} Reread `);
  const letters = (title) => title.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const [, href] = Object.entries(sections).find(([title]) => letters(title) === letters(section)) ?? [];
  if (href) Object.assign(add(advice, "a", "", section), { href, target: "_blank" });
  advice.append(href ? "." : `${section}.`);
}

function addChecks(parent, checks, titles, sections) {
  for (const [index, failure] of checks.entries()) {
    const result = addResult(parent, failure ? "failed" : "passed", `${failure ? "✗ Not yet" : "✓ Passed"}: ${titles[index]}`);
    if (!failure) continue;
    // One fault often fails several checks in the same words.
    const above = checks[index - 1];
    if (failure.mistake && failure.mistake !== above?.mistake) addHint(result, failure, sections);
    addWords(addText(result), failure.text === above?.text ? "As above." : unwrap(failure.text));
  }
}

function summary({ error, checks }, part) {
  const passes = checks.filter((failure) => !failure).length;
  if (part.isBlank) return "This part has no answer yet.";
  if (error) return Object.keys(part.checks).length ? "The checks could not run." : "This cell stopped.";
  if (passes < checks.length) return `${passes} of ${checks.length} visible checks passed.`;
  if (checks.length) return `Every visible check passed.${part.has_hidden_tests ? " Hidden tests run when it is marked." : ""}`;
  return part.is_answer ? "It ran, but this part has no visible checks." : "It ran.";
}

export function showPrinted(parent, printed) {
  if (printed) addText(addResult(parent, "printed", "Printed"), printed);
}

/** Fill `parent` with the report, less its plots, and return its summary. */
export function showReport(parent, report, part, sections) {
  const { error, above, printed } = report;
  // A weak check can pass with no answer at all.
  const checks = part.isBlank ? [] : report.checks;
  if (error) addText(addResult(parent, "failed", "✗ The code stopped"), error);
  addChecks(parent, checks, Object.values(part.checks), sections);
  if (error || checks.some(Boolean)) {
    for (const { name, text } of above) addText(addResult(parent, "printed", `Further up, ${name} stopped`), text);
  }
  showPrinted(parent, printed);
  return summary(report, part);
}
