/** Append a new element. Its text is never read as HTML. */
export function add(parent, tag, className = "", textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}
