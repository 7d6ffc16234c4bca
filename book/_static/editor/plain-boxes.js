// What rich-boxes.js offers, with no library: for prose, and for a site built without npm.
import { add } from "./dom.js";

/** Returns a function that replaces the box's text. */
export function textBox({ parent, text, label, onChange }) {
  const box = Object.assign(add(parent, "textarea"), { value: text, rows: 9, ariaLabel: label });
  box.addEventListener("input", () => onChange(box.value));
  return (value) => (box.value = value);
}

export function codeBox({ parent, onRun, ...rest }) {
  const write = textBox({ parent, ...rest });
  const box = Object.assign(parent.lastChild, { className: "code", spellcheck: false, wrap: "off" });
  box.addEventListener("keydown", (event) => event.key === "Enter" && event.ctrlKey && onRun());
  return write;
}

export function showProse(parent, text) {
  parent.replaceChildren();
  for (const paragraph of text.split("\n\n")) add(parent, "p", "", paragraph.replace(/(?<!\$)\$([^$]+)\$/g, "\\($1\\)"));
}
