// Taking back what this page did, one action at a time. An undoing is a change like any other.
const undoing = {
  actions: [],
  isInAction: false,

  /** All that one key or click does is one action. So are the keys of one `run`, such as a comment. */
  note(words, step, run = "") {
    const last = this.actions.at(-1);
    if (run && last?.run === run) return;
    if (this.isInAction) Object.assign(last, { words, run }).steps.unshift(step);
    else this.actions.push({ words, run, link: location.hash, steps: [step] });
    this.isInAction = true;
    queueMicrotask(() => (this.isInAction = false));
    this.show();
  },

  /** It goes to where the action was, so that nothing changes out of sight. */
  undo() {
    if (!this.actions.length || !view || view.mayLeave?.() === false) return;
    const { steps, link } = this.actions.pop();
    steps.forEach((step) => step());
    this.show();
    if (link === location.hash) reload();
    else go(link);
  },

  show() {
    const last = this.actions.at(-1);
    $("#undo").disabled = !last;
    $("#undo").title = last ? `Undo ${last.words}` : "";
  },
};
