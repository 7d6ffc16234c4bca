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

/** 3.5 or 3,5. Anything less plain is refused, since 3/4 may mean 3 or 0.75. */
function readNumber(text, least, most) {
  const plain = text.normalize("NFKC").trim().replace("−", "-").replace(",", ".");
  const value = /^[-+]?(\d+\.?|\d*\.\d{1,2})$/.test(plain) ? Number(plain) : NaN;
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

  get rubric() {
    const items = new Map(this.data.rubric.map((item) => [item.id, item]));
    for (const { kind, key, place, id, wording } of outbox.latest.values()) {
      const isHere = kind === "item" && same(place, this.place);
      if (isHere && outbox.over(key, this.data.since)) {
        items.set(id, same(items.get(id)?.wording, wording) ? items.get(id) : { id, wording });
      }
    }
    return [...items.values()];
  }

  get offered() {
    return this.rubric.filter((item) => !item.wording.retired || this.has(item));
  }

  has(item) {
    return this.judgement.items.includes(item.id);
  }

  get itemPoints() {
    return this.rubric.reduce((sum, item) => sum + this.has(item) * item.wording.points, 0);
  }

  get score() {
    const { items, adjustment } = this.judgement;
    if (!this.change?.decided && (!items.length || this.data.waiting)) return this.data.score;
    if (!items.length && adjustment === null) return null;
    return Math.min(Math.max(this.itemPoints + (adjustment ?? 0), 0), this.points);
  }

  toggle(item) {
    const others = this.judgement.items.filter((id) => id !== item.id);
    this.decide({ items: this.has(item) ? others : [...others, item.id].sort(), adjustment: null });
  }

  /** Null leaves the items alone to decide. */
  type(score) {
    this.decide({ adjustment: score === null ? null : score - this.itemPoints });
  }

  zero() {
    this.decide({ items: [], adjustment: 0 });
  }

  decide(changes) {
    this.write(changes, true);
  }

  comment(comment, delay = 0) {
    this.write({ comment }, false, delay);
  }

  write(changes, decides, delay = 0) {
    const { place, shared, key, data, judgement: seen } = this;
    const judgement = { ...seen, ...changes };
    const decided = decides || Boolean(this.change?.decided);
    const state = decided ? stateAfter(judgement, data) : stateWithoutDispute(data);
    const { attempts, version } = data;
    const change = { key, place, attempts, version, seen, judgement, decided, shared, state };
    outbox.put({ kind: "mark", ...change }, delay);
    this.isTouched = true;
    this.onChange();
  }

  saveItem(id, seen, wording) {
    const { place } = this;
    outbox.put({ kind: "item", key: itemKey(place, id), place, id, seen, wording });
    this.isTouched = true;
  }
}

function setFlag(attempts, flagged, comment, version = "") {
  outbox.put({ kind: "flag", key: flagKey(attempts[0]), attempts, flagged, comment, version });
}

const isFlagged = (attempt, data) => (outbox.over(flagKey(attempt), data.since) ?? data).flagged;
