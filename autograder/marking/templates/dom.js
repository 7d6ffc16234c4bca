// Building elements, and the two kinds of dialog.
const $ = (selector) => document.querySelector(selector);

/** Children that are strings stay text. `html` is only for what the grader has made safe. */
function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key === "html") element.innerHTML = value;
    else if (key in element) element[key] = value;
    else element.setAttribute(key, value);
  }
  element.append(...present(children));
  return element;
}

const present = (children) => children.flat(Infinity).filter(Boolean);
const number = (value) => String(Math.round(value * 10000) / 10000);
const signed = (value) => (value < 0 ? `−${number(-value)}` : `+${number(value)}`);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const linkTo = (...parts) => `#${present(parts).map(encodeURIComponent).join("/")}`;
const keyHint = (key) => [" ", h("kbd", { "aria-hidden": "true" }, key)];
const button = (kind, words, onclick, key) =>
  h(`button${kind}`, { type: "button", onclick }, words, key && keyHint(key));

const unfolded = new Map();
/** A section that stays as the marker left it, from one answer to the next. */
function fold(title, isOpen, ...children) {
  const details = h("details", { open: unfolded.get(title) ?? isOpen });
  details.append(h("summary", {}, title), ...present(children));
  details.ontoggle = () => unfolded.set(title, details.open);
  return details;
}

/** `submit` may throw a RangeError, whose message is shown. `after` runs however it closes. */
function ask({ title, fields, verb, submit, others = [], after }) {
  const error = h("p.error", { role: "alert" });
  const dialog = h("dialog", { "aria-label": title });
  const close = () => {
    dialog.close();
    dialog.remove();
    after();
  };
  const closing = (action) => (event) => {
    event.preventDefault();
    try {
      action();
      close();
    } catch (refusal) {
      if (!(refusal instanceof RangeError)) throw refusal;
      error.textContent = refusal.message;
    }
  };
  const cancel = closing(() => {});
  const buttons = [
    h("button.main", {}, verb),
    button("", "Cancel", cancel),
    others.map(([words, action]) => button(".plain.push", words, closing(action))),
  ];
  const form = h("form", { onsubmit: closing(submit) }, h("h2", {}, title), fields, error);
  form.append(h("div.row", {}, buttons));
  dialog.oncancel = cancel;
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
}

function download(name, content) {
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
