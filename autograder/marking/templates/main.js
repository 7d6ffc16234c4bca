// Addresses, keys and the header.
let view = null;
let turn = 0;
let lastKind = "";

function viewOf(hash, isSeeking) {
  const [kind, ...rest] = hash.slice(1).split("/").map(decodeURIComponent);
  // Each kind of view may have changed what another had fetched.
  if (kind !== lastKind && !outbox.trouble) cache.clear();
  lastKind = kind;
  if (kind === "answer") return questionView(rest.slice(0, 3), Number(rest[3] ?? 0), isSeeking);
  if (kind === "find") return findView(rest[0]);
  if (kind === "student") return studentView(...rest);
  return kind === "paper" ? paperView(Number(rest[0])) : overviewView();
}

function failureView(error) {
  const again = button(".main", "Try again", reload);
  const ways = h("div.row", {}, again, h("a", { href: "#" }, "All questions"));
  const element = h("div.overview", {}, h("h1", {}, error.message), ways);
  return { element, title: error.message, focus: () => again.focus() };
}

/** `seeking` says that the marker wants an answer that awaits them, rather than this very one. */
async function reload({ seeking = false } = {}) {
  const mine = ++turn;
  // A key that is pressed while the next answer loads must not land on this one.
  view?.mayLeave?.();
  view = null;
  $("main").inert = true;
  const next = await Promise.resolve(location.hash).then((hash) => viewOf(hash, seeking)).catch(failureView);
  if (mine !== turn) return;
  view = next;
  outbox.draft = "";
  showStatus();
  if (view.hash) rename(location.hash, view.hash);
  document.title = `${view.title} – Marking`;
  $("#place").textContent = view.place ?? "";
  $("main").replaceChildren(view.element);
  $("main").inert = false;
  scrollTo(0, 0);
  view.focus();
  view.shown?.();
}

/** An address leads to the work that counts now, which may be a later attempt. */
function rename(from, to) {
  for (const { change } of outbox.problems.values()) if (change.link === from) change.link = to;
  history.replaceState(null, "", to);
}

function go(hash, options) {
  if (hash !== location.hash) history.pushState(null, "", hash || "#");
  reload(options);
}

/** The shortcut that a key press means, given where the focus is. */
function shortcut(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (altKey || event.isComposing || $("dialog[open]") || target.matches("header input")) return null;
  if ((ctrlKey || metaKey) && key === "z" && !target.matches("textarea, input:not([type=checkbox])")) return key;
  if (ctrlKey || metaKey) return { Enter: "Enter", ".": "ArrowRight", ",": "ArrowLeft" }[key];
  if (key === "Escape") return key;
  if (target.matches("textarea")) return null;
  if (target.matches("input:not([type=checkbox])")) return key === "Enter" ? key : null;
  if (key === "Enter" && target.matches("a, button, summary")) return null;
  if (key.startsWith("Arrow") && target.matches("pre, math")) return null;
  // On a French keyboard the digits need Shift.
  const digit = key !== "?" && event.code.match(/^Digit(\d)$/)?.[1];
  return digit || (key.length === 1 ? key.toLowerCase() : key);
}

const EVERYWHERE = {
  "?": () => $("#keys").showModal(),
  z: () => undoing.undo(),
  s: () => $("#find input").focus(),
};

document.addEventListener("keydown", (event) => {
  const key = shortcut(event);
  const action = key && (EVERYWHERE[key] ?? view?.keys?.[key]);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) action();
});

addEventListener("hashchange", () => reload());
addEventListener("beforeunload", (event) => {
  view?.mayLeave?.();
  const isAtRisk = isPack ? !storage.works && outbox.unfiled() : outbox.waiting.size;
  if (isAtRisk || outbox.draft) event.preventDefault();
});
// The same pack may be open in another tab.
if (isPack) addEventListener("storage", () => outbox.restore());

$("#marker").value = (!isPack && storage.get("marker")) || setup.marker;
$("#marker").readOnly = isPack;
$("#marker").oninput = () => storage.set("marker", marker());
$("#save-file").onclick = () => {
  if (view?.mayLeave?.() ?? true) outbox.saveFile();
};
$("#help").onclick = EVERYWHERE["?"];
$("#undo").onclick = EVERYWHERE.z;
$("#find").hidden = isPack;
$("#find input").onkeydown = ({ key, target }) => {
  if (key === "Escape") view?.focus();
  if (key !== "Enter" || !target.value.trim() || view?.mayLeave?.() === false) return;
  go(linkTo("find", target.value));
  target.value = "";
};
outbox.restore();
outbox.send();
reload();
