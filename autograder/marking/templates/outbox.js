// Every change waits here, and in the browser's storage, until the server has answered for it.
// A pack has no server, so there they all wait, and are saved as a file.
const setup = JSON.parse($("#setup").textContent);
const isPack = "pack" in setup;
const writer = isPack ? `pack:${setup.marker}` : `tab:${randomId()}`;
const shelf = `autograder-marks/${setup.gradebook}/${isPack ? writer : "served"}/`;

const REFUSALS = {
  conflict: "someone else had changed it since you opened it",
  changed: "the student's work had changed since you opened it",
  gone: "that work or question no longer counts",
};

/** A browser may have storage switched off, or full. */
const storage = {
  works: true,
  use(action) {
    try {
      return action(localStorage);
    } catch {
      this.works = false;
    }
  },
  get: (name) => storage.use((stored) => stored.getItem(shelf + name)),
  set: (name, value) => storage.use((stored) => stored.setItem(shelf + name, value)),
};

const outbox = {
  waiting: new Map(), // By the name under which each is stored.
  latest: new Map(), // By what each is about. These stay when they have been saved.
  problems: new Map(),
  serial: setup.pack?.merged ?? 0,
  draft: "", // Why what is in a box has not been taken.
  trouble: "",
  sending: null,
  timer: 0,

  restore() {
    for (const name of storage.use(Object.keys) ?? []) {
      if (name.startsWith(`${shelf}change/`)) this.hold(name, JSON.parse(localStorage[name]));
    }
    showStatus();
  },

  hold(name, change) {
    this.waiting.set(name, change);
    this.serial = Math.max(this.serial, change.serial);
    // What was merged before this pack was made is in its data, or has been overtaken.
    const newest = Math.max(this.latest.get(change.key)?.serial ?? 0, (setup.pack?.merged ?? 0) + 1);
    if (change.serial >= newest) this.latest.set(change.key, change);
  },

  /** This page's own change to something, unless data fetched at `since` has it already. */
  over(key, since) {
    const change = this.latest.get(key);
    return change && !(change.savedAt < since) ? change : null;
  },

  put(change, delay = 0) {
    Object.assign(change, {
      writer,
      author: marker(),
      serial: Math.max(Date.now(), this.serial + 1),
      time: new Date().toISOString(),
      link: location.hash,
    });
    // A mark or an item takes the place of one that is still unsent. The others each count.
    const own = ["mark", "item"].includes(change.kind) ? "" : `/${change.serial}`;
    const name = `${shelf}change/${writer}/${change.key}${own}`;
    this.hold(name, change);
    storage.use((stored) => stored.setItem(name, JSON.stringify(change)));
    showStatus();
    this.sendIn(delay);
    return change;
  },

  /** A mark may use an item that is new, and a flag is cleared after its overrides. */
  inOrder() {
    const rank = (change) => ["item", "mark", "flag", "verdict"].indexOf(change.kind);
    return [...this.waiting].sort(([, a], [, b]) => rank(a) - rank(b) || a.serial - b.serial);
  },

  sendIn(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send(), delay);
  },

  send() {
    if (!isPack) this.sending ??= this.sendAll().finally(() => (this.sending = null));
    return this.sending;
  },

  async sendAll() {
    while (this.waiting.size) {
      const [name, change] = this.inOrder()[0];
      try {
        this.settle(name, change, await post(change));
        this.trouble = "";
      } catch (error) {
        this.trouble = error.message;
        this.sendIn(2000);
        return;
      } finally {
        showStatus();
      }
    }
  },

  settle(name, change, outcome) {
    change.savedAt = performance.now();
    if (this.waiting.get(name) === change) this.waiting.delete(name);
    storage.use((stored) => {
      if (JSON.parse(stored.getItem(name))?.serial === change.serial) stored.removeItem(name);
    });
    for (const [key, { change: refused }] of this.problems) {
      if (refused.kind === change.kind && refused.link === change.link) this.problems.delete(key);
    }
    if (outcome in REFUSALS) {
      // A refused mark stays in its marker's hands, and the server keeps it as a dispute.
      if (change.kind !== "mark" && this.latest.get(change.key) === change) this.latest.delete(change.key);
      this.problems.set(change.key, { change, why: REFUSALS[outcome] });
      cache.clear();
    }
  },

  unfiled() {
    const filed = Number(storage.get("filed") ?? this.filed ?? 0);
    return [...this.waiting.values()].filter((change) => change.serial > filed).length;
  },

  saveFile() {
    const changes = this.inOrder().map(([, { key, link, state, ...change }]) => change);
    const file = { format: "autograder-marks-1", gradebook: setup.gradebook, changes };
    download(`marks-${marker()}.json`, JSON.stringify(file));
    storage.set("filed", (this.filed = this.serial));
    showStatus();
  },
};

const marker = () => $("#marker").value.trim() || setup.marker;

/** The words, and whether they are good news. */
function status() {
  const waiting = outbox.waiting.size;
  if (outbox.draft) return [`Not saved: ${outbox.draft}`, false];
  if (isPack) {
    const unfiled = count(outbox.unfiled(), "change");
    if (!waiting) return ["Nothing to save yet", true];
    if (!outbox.unfiled()) return ["✓ Saved, and in your file", true];
    if (!storage.works) return [`Not saved: this browser keeps nothing. ${unfiled}`, false];
    return [`✓ Saved in this browser. Not yet in your file: ${unfiled}`, true];
  }
  if (waiting && outbox.trouble) return [`Not saved: ${count(waiting, "change")}`, false];
  if (waiting) return ["Saving…", true];
  return outbox.problems.size ? ["Not saved: see below", false] : ["✓ Saved", true];
}

function showStatus() {
  const [words, isGood] = status();
  if ($("#status").textContent !== words) $("#status").textContent = words;
  $("#status").className = isGood ? "good" : "bad";
  const isStuck = Boolean(outbox.waiting.size && outbox.trouble);
  $("#save-file").hidden = !isPack && !isStuck;
  const shown = JSON.stringify([isStuck && outbox.trouble, ...outbox.problems.keys()]);
  if (shown === showStatus.shown) return;
  showStatus.shown = shown;
  const stuck = `${outbox.trouble} Your changes wait in this browser, and are sent when
    "autograder mark" runs again. Or save them as a file for "autograder mark --merge".`;
  const notices = [...outbox.problems].map(([key, { change, why }]) => {
    const what = { mark: "mark", item: "change to the rubric", flag: "change to a flag", verdict: "final mark or reply" };
    const dismiss = () => {
      outbox.problems.delete(key);
      showStatus();
    };
    return h(
      "p.notice",
      {},
      `Your ${what[change.kind]} was not applied: ${why}. `,
      change.kind === "mark" && why !== REFUSALS.gone && "It is kept as a dispute. ",
      button(".plain", "Look at it", () => Promise.resolve(outbox.send()).then(() => go(change.link))),
      button(".plain", "Dismiss", dismiss),
    );
  });
  $("#problems").replaceChildren(...present([isStuck && h("p.notice", {}, stuck), notices]));
}
