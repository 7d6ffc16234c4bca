// One cell's text, kept in local storage. Whatever replaces it, but typing, keeps it as an earlier draft.
// Stored text is overwritten only once every earlier draft is stored too.

export function load(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null;
  }
}

export function store(key, value) {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

export class Draft extends EventTarget {
  isSaved = true;
  #key;
  #blank;
  /** What storage held when this tab last read or wrote it. */
  #seen;
  /** Earlier drafts that storage has refused. */
  #unstored = [];

  constructor(key, blank) {
    super();
    this.#key = key;
    this.#blank = blank;
    this.#seen = load(key);
    this.text = this.#seen ?? blank;
    // A tab that slept hears no "storage" event.
    for (const event of ["storage", "pageshow", "focus"]) addEventListener(event, () => this.#followOtherTabs());
  }

  get isBlank() {
    return this.isBlankText(this.text);
  }

  isBlankText(text) {
    return ["", this.#blank.trim()].includes(text.trim());
  }

  /** Each is {text, time}, the newest first. */
  get earlier() {
    const all = [...this.#unstored, ...JSON.parse(load(`earlier-${this.#key}`) ?? "[]")];
    return all.filter((draft) => draft === all.find(({ text }) => text === draft.text));
  }

  type(text) {
    if (text === this.text) return;
    const stored = load(this.#key);
    if (stored !== null && stored !== this.#seen) this.#keep((this.#seen = stored));
    this.text = text;
    this.isSaved = this.#storeEarlier() && store(this.#key, text);
    if (this.isSaved) this.#seen = text;
    this.dispatchEvent(new Event("change"));
  }

  replace(text = this.#blank) {
    if (text === this.text) return;
    this.#keep(this.text);
    this.type(text);
    this.dispatchEvent(new Event("replace"));
  }

  #keep(text) {
    if (!this.isBlankText(text)) this.#unstored.unshift({ text, time: Date.now() });
  }

  /** Tell whether they are all in storage now. */
  #storeEarlier() {
    if (this.#unstored.length && store(`earlier-${this.#key}`, JSON.stringify(this.earlier))) this.#unstored = [];
    return !this.#unstored.length;
  }

  #followOtherTabs() {
    const stored = load(this.#key);
    if (stored === null || stored === this.#seen) return;
    if (!this.isSaved) this.#keep(this.text);
    this.text = this.#seen = stored;
    this.isSaved = this.#storeEarlier();
    for (const event of ["change", "replace"]) this.dispatchEvent(new Event(event));
  }
}
