// One mark as the marker sees it: what was fetched, under this page's own changes.
const markKey = (place, attempt, shared = true) => JSON.stringify(["mark", place, attempt, shared]);
const flagKey = (attempt) => JSON.stringify(["flag", attempt]);
const itemKey = (place, id) => JSON.stringify(["item", place, id]);

const stateOf = (stack, place, since) =>
  outbox.over(markKey(place, stack.attempts[0]), since)?.state ?? stack.state;
const needsMarker = (state) => !["marked", "automatic"].includes(state);

function stateAfter({ items, adjustment }, { automatic }) {
  if (items.length || adjustment !== null) return "marked";
  return automatic === null ? "unmarked" : "automatic";
}

function stateWithoutDispute({ waiting, score }) {
  if (score === null) return waiting ? "unmarked" : "automatic";
  return waiting ? "outdated" : "marked";
}

/** 3.5 or 3,5. Anything less plain is refused: 3/4 may mean 3 or 0.75, and ,5 may have lost its 2. */
function readNumber(text, least, most) {
  const plain = text.normalize("NFKC").trim().replace("−", "-").replace(",", ".");
  const value = /^[-+]?\d+(\.\d{0,2})?$/.test(plain) ? Number(plain) : NaN;
  if (value >= least && value <= most) return value;
  throw new RangeError(
    `“${text.trim()}” is not a number from ${number(least)} to ${number(most)}, such as 1 or 0.5.`,
  );
}

class Mark {
  /** `shared` marks are for every identical answer. */
  constructor({ place, points }, data, shared) {
    Object.assign(this, { place, points, data, shared, isTouched: false, onChange() {} });
    this.key = markKey(place, data.attempts[0], shared);
  }

  get change() {
    const change = outbox.over(this.key, this.data.since);
    return change?.version === this.data.version ? change : null;
  }

  get judgement() {
    return (this.change ?? this.data).judgement;
  }

  get state() {
    return (this.change ?? this.data).state;
  }

  /** An item's key is its place here, so one that is no longer offered keeps its place. */
  get rubric() {
    const items = new Map(this.data.rubric.map((item) => [item.id, item]));
    for (const change of outbox.latest.values()) {
      const { kind, place, id, seen, wording } = change;
      if (kind === "item" && same(place, this.place) && isStillToApply(change, items.get(id))) {
        items.set(id, { id, wording, change: { seen } });
      }
    }
    const all = [...items.values()];
    return [...all.filter((item) => !item.dropped), ...all.filter((item) => item.dropped && this.has(item))];
  }

  mayToggle(item) {
    return !item.wording.retired || this.has(item);
  }

  has(item) {
    return this.judgement.items.includes(item.id);
  }

  pointsOf(ids) {
    return this.rubric.reduce((sum, item) => sum + ids.includes(item.id) * item.wording.points, 0);
  }

  /** "No marks" is not a typed mark, and nor is one that was typed for another answer. */
  get isTyped() {
    const { items, adjustment } = this.judgement;
    return this.state === "marked" && adjustment !== null && Boolean(items.length || adjustment);
  }

  get score() {
    const { items, adjustment } = this.judgement;
    if (!this.change?.decided && (!items.length || this.data.waiting)) return this.data.score;
    if (!items.length && adjustment === null) return null;
    return Math.min(Math.max(this.pointsOf(items) + (adjustment ?? 0), 0), this.points);
  }

  /** A typed mark stays as it is, and its items then only explain it. */
  toggle(item) {
    const others = this.judgement.items.filter((id) => id !== item.id);
    this.type(this.isTyped ? this.score : null, this.has(item) ? others : [...others, item.id].sort());
  }

  /** Null leaves the items alone to decide. */
  type(score, items = this.judgement.items) {
    this.decide({ items, adjustment: score === null ? null : score - this.pointsOf(items) });
  }

  /** An earlier judgement at the very score that it had, whatever its items are worth now. */
  adopt(judgement, score) {
    const rest = score - this.pointsOf(judgement.items);
    const isByItems = judgement.adjustment === null && number(rest) === "0";
    this.decide({ ...judgement, adjustment: isByItems ? null : rest });
  }

  keep() {
    this.adopt(this.judgement, Math.min(this.data.score, this.points));
  }

  zero() {
    this.decide({ items: [], adjustment: 0 });
  }

  decide(changes) {
    undoing.note("a mark", this.restorer(true));
    this.write(changes, { decided: true });
  }

  comment(comment, delay = 0) {
    undoing.note("a comment", this.restorer(false), delay ? this.key : "");
    this.write({ comment }, {}, delay);
  }

  /** What puts things back as they are now. An answer that awaits a mark awaits one again. */
  restorer(decided) {
    const { judgement, state } = this;
    const isWaiting = this.change?.decided ? state === "unmarked" : this.data.waiting;
    const before = decided && isWaiting ? { ...judgement, items: [], adjustment: null } : judgement;
    const how = state === "disputed" ? { reopens: true, settles: 0, state } : {};
    return () => this.write(before, decided ? { decided, ...how } : how);
  }

  write(changes, how, delay = 0) {
    const { place, shared, key, data, change: earlier } = this;
    const judgement = { ...this.judgement, ...changes };
    const decided = how.decided || Boolean(earlier?.decided);
    const state = decided ? stateAfter(judgement, data) : stateWithoutDispute(data);
    // Other people's doings, as far as they have been on the screen.
    const seen = earlier?.seen ?? data.judgement;
    const settles = this.state === "disputed" ? data.moment : (earlier?.settles ?? 0);
    const { attempts, version } = data;
    const change = { key, place, attempts, version, seen, settles, judgement, decided, shared, state };
    outbox.put({ kind: "mark", ...change, ...how }, delay);
    this.isTouched = true;
    this.onChange();
  }

  saveItem(item, wording) {
    const { place } = this;
    const { id } = item;
    const seen = item.change ? item.change.seen : (item.wording ?? null);
    const put = (to) => outbox.put({ kind: "item", key: itemKey(place, id), place, id, seen, wording: to });
    undoing.note("a change to the rubric", () => put(item.wording ?? { ...wording, retired: true }));
    put(wording);
    this.isTouched = true;
  }
}

/** Whether the server would apply this change to the item as it was fetched. It has the same rule. */
function isStillToApply(change, item) {
  if (!item) return true;
  if (new Map(item.edits).get(change.writer) >= change.serial) return false;
  return item.edits.at(-1)?.[0] === change.writer || same(item.wording, change.seen);
}

function setFlag(attempts, data, flagged, comment) {
  const was = isFlagged(attempts[0], data);
  const put = (said) => outbox.put({ kind: "flag", key: flagKey(attempts[0]), attempts, ...said });
  const { serial } = put({ flagged, comment, version: flagged ? "" : data.version });
  undoing.note("a change to a flag", () => put({ flagged: was, undoes: serial }));
}

const isFlagged = (attempt, data) => (outbox.over(flagKey(attempt), data.since) ?? data).flagged;
