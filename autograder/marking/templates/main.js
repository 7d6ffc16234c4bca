// Addresses, keys and the header.
let view = null;
let turn = 0;
let lastKind = "";

function viewOf(hash) {
  const [kind, ...rest] = hash.slice(1).split("/").map(decodeURIComponent);
  // Each kind of view may have changed what another had fetched.
  if (kind !== lastKind && !outbox.trouble) cache.clear();
  lastKind = kind;
  if (kind === "answer") return questionView(rest.slice(0, 3), Number(rest[3] ?? 0));
  return kind === "paper" ? paperView(Number(rest[0])) : overviewView();
}

function failureView(error) {
  const again = button(".main", "Try again", reload);
  const ways = h("div.row", {}, again, h("a", { href: "#" }, "All questions"));
  const element = h("div.overview", {}, h("h1", {}, error.message), ways);
  return { element, title: error.message, focus: () => again.focus() };
}

async function reload() {
  const mine = ++turn;
  // A key that is pressed while the next answer loads must not land on this one.
  view?.mayLeave?.();
  view = null;
  $("main").inert = true;
  const next = await Promise.resolve(location.hash).then(viewOf).catch(failureView);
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

function go(hash) {
  history.pushState(null, "", hash);
  reload();
}

/** The shortcut that a key press means, given where the focus is. */
function shortcut(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  if (altKey || event.isComposing || $("dialog[open]") || target.id === "marker") return null;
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

document.addEventListener("keydown", (event) => {
  const key = shortcut(event);
  const action = key === "?" ? () => $("#keys").showModal() : key && view?.keys?.[key];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) action();
});

outbox.onRefusal = (change) => {
  cache.clear();
  if (view?.concerns?.(change)) reload();
};
addEventListener("hashchange", reload);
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
$("#help").onclick = () => $("#keys").showModal();
outbox.restore();
outbox.send();
reload();
