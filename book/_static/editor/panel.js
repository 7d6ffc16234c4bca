// One part of an assignment: its box, its buttons and its results.
import { add } from "./dom.js";
import { textBox } from "./plain-boxes.js";
import { addPlot } from "./plot.js";
import { livePreview } from "./preview.js";
import { showPrinted, showReport } from "./report.js";

const UNSAVED = "This browser will not save your draft. Download your notebook before you leave.";
const STALE = "The code has changed since this run. Run it again.";

export class Panel {
  #part;
  #page;
  /** The cells of the last run, as JSON, and what came of it. */
  #last;
  #stopper;

  constructor(part, page) {
    this.#part = part;
    this.#page = page;
    const actions = { run: () => this.#run(), stop: () => this.#stopper?.abort(), reset: () => part.draft.replace() };
    for (const button of part.element.querySelectorAll("[data-action]")) button.onclick = actions[button.dataset.action];
    if (part.draft) this.#addBox();
  }

  markIfStale() {
    if (!this.#last) return;
    const isStale = this.#last.cells !== JSON.stringify(this.#page.cellsFor(this.#part));
    this.#find(".editor-results").classList.toggle("stale", isStale);
    this.#say(isStale ? STALE : this.#last.summary);
  }

  #find(selector) {
    return this.#part.element.querySelector(selector);
  }

  /** A screen reader speaks each change, so the same words are not written twice. */
  #say(words, where = ".editor-status") {
    if (this.#find(where).textContent !== words) this.#find(where).textContent = words;
  }

  #addBox() {
    const { draft, name, is_code: isCode } = this.#part;
    const { boxes, urls } = this.#page;
    const write = (isCode ? boxes.codeBox : textBox)({
      parent: this.#find(".editor-box"),
      text: draft.text,
      label: isCode ? `Your code for ${name}` : "Your written answer",
      onRun: () => this.#run(),
      onChange: (text) => draft.type(text),
    });
    draft.addEventListener("replace", () => write(draft.text));
    draft.addEventListener("change", () => {
      this.#say(draft.isSaved ? "" : UNSAVED, ".editor-unsaved");
      this.#listEarlier();
    });
    this.#listEarlier();
    if (!isCode) livePreview(this.#find(".editor-preview"), draft, boxes.showProse, urls.mathjax);
  }

  #listEarlier() {
    const { draft } = this.#part;
    const [details, list] = [this.#find(".editor-earlier"), this.#find(".editor-earlier div")];
    const earlier = draft.earlier.filter(({ text }) => text !== draft.text);
    details.hidden = !earlier.length;
    list.replaceChildren();
    for (const { text, time } of earlier) {
      add(list, "samp", "", text).tabIndex = 0;
      const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      add(list, "button", "site-button", `Bring back this draft of ${when}`).onclick = () => {
        details.open = false;
        this.#find('[data-action="reset"]').focus();
        draft.replace(text);
      };
    }
  }

  #setRunning(running) {
    const [run, stop] = [this.#find('[data-action="run"]'), this.#find('[data-action="stop"]')];
    if (document.activeElement === stop) run.focus();
    stop.disabled = !running;
    // Not `disabled`, which would throw away the keyboard's place on the page.
    run.ariaDisabled = String(running);
  }

  async #run() {
    if (this.#find('[data-action="run"]').ariaDisabled === "true") return;
    const { python, cellsFor, sections, urls } = this.#page;
    const [cells, results] = [cellsFor(this.#part), this.#find(".editor-results")];
    const isBlank = this.#part.is_answer && this.#part.draft.isBlank;
    this.#last = undefined;
    this.#stopper = new AbortController();
    this.#setRunning(true);
    results.replaceChildren();
    try {
      const report = await python.run(cells, (progress) => this.#say(progress), this.#stopper.signal);
      const summary = showReport(results, report, { ...this.#part, isBlank }, sections);
      for (const plot of report.plots) await addPlot(results, plot, urls.plots);
      this.#part.version?.ran(report.printed);
      this.#last = { cells: JSON.stringify(cells), summary };
      this.markIfStale();
    } catch (error) {
      this.#say(error.message);
      showPrinted(results, error.printed);
    }
    this.#setRunning(false);
    // Unless the reader has gone on to something else meanwhile.
    const { top, bottom } = this.#part.element.getBoundingClientRect();
    if (top < innerHeight && bottom > 0) this.#find(".editor-outcome").scrollIntoView({ block: "nearest" });
  }
}
