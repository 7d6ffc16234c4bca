// Beside an answer: the rubric, the mark, the comment and the ways on. Also their keys.
function markingPanel(mark, moves, onFlag) {
  const box = markBox(mark, `Mark out of ${number(mark.points)}`);
  const comment = commentBox(mark, { rows: 3, id: "comment" });
  const items = h("div");
  const remark = h("p.soft", { role: "status" });
  // The focus rests just before the comment, so that Tab and some words never press other keys.
  const rest = h("small", { tabIndex: -1, role: "status", "aria-describedby": "position" });
  let rubric;

  const focus = () => (mark.rubric.length ? rest : box.input).focus({ preventScroll: true });
  function listItems() {
    rubric = rubricList(mark, edited);
    items.replaceChildren(...present([rubric.list]));
  }
  function edited() {
    listItems();
    show();
    focus();
  }
  const addItem = () => askItem(mark, null, edited);
  const flag = () => askFlag(mark.data.attempts, mark.data, () => focus(onFlag()));

  function describe() {
    const { extraCredit, marker: giver } = mark.data;
    const states = { unmarked: "Not marked", outdated: "Awaits a mark", disputed: "In dispute" };
    if (mark.state === "automatic") return "Blank, so 0 unless you mark it";
    return present([
      states[mark.state] ?? `Marked by ${mark.change?.decided ? mark.change.author : giver}`,
      mark.isTyped && mark.rubric.length && "typed: empty its box to let the items count",
      extraCredit && !mark.change?.decided && `${signed(extraCredit)} extra, until marked again`,
    ]).join(", ");
  }
  function show() {
    rubric.show();
    box.show();
    if (comment.value !== mark.judgement.comment) comment.value = mark.judgement.comment;
    const words = describe();
    if (rest.textContent !== words) rest.textContent = words;
    fields.disabled = mark.state === "disputed";
    remark.textContent = "";
  }

  const mayLeave = () => box.commitOrFocus();
  const leaving = (move) => () => mayLeave() && move();
  const [previous, next, unmarked] = [moves.previous, moves.next, moves.unmarked].map(leaving);
  const fields = h("fieldset", { "aria-label": "The mark" }, [
    h("div.row", {}, h("h2", {}, "Rubric"), button(".plain.push", "Add an item", addItem, "N")),
    items,
    h("div.row.score", {}, [
      button("", "No marks", () => mark.zero(), "0"),
      h("span.push", {}, box.input, ` / ${number(mark.points)}`),
    ]),
    box.error,
    h("div.row", {}, h("label", { htmlFor: "comment" }, "Comment for the student"), h("span.push", {}, rest)),
    comment,
  ]);
  const element = h("section.panel", { "aria-label": "Marking" }, [
    fields,
    h("div.row", {}, [
      button(".main", mark.state === "disputed" ? "Next dispute" : "Next unmarked", unmarked, "Enter"),
      Object.assign(button("", "←", previous), { ariaLabel: "Previous answer" }),
      Object.assign(button("", "→", next), { ariaLabel: "Next answer" }),
      button(".plain.push", "Flag", flag, "F"),
    ]),
    remark,
    historyOf(mark.data),
  ]);
  listItems();

  const marking = (action) => () => fields.disabled || action();
  const keys = {
    ...numberKeys(mark, box, marking, focus),
    k: () => mark.state === "outdated" && focus(mark.keep()),
    m: marking(() => box.input.focus()),
    n: marking(addItem),
    f: flag,
    Enter: unmarked,
    Escape: () => rest.focus(),
    ArrowLeft: previous,
    ArrowRight: next,
  };
  return { element, keys, show, focus, mayLeave, say: (words) => (remark.textContent = words) };
}

/** A digit gives its item. But 3,5 or 40 is a mark being typed, and moves to the box whole. */
function numberKeys(mark, box, marking, focus) {
  let run = null; // The digits since anything else changed the mark, and how to take them back.
  const press = (key) => {
    if (run?.change !== mark.change) run = null;
    const item = mark.rubric[key - 1];
    const typed = (run?.digits ?? "") + key;
    const isTens = run && Number(typed) && (typed <= mark.points || performance.now() - run.time < 1000);
    if (item && !mark.mayToggle(item)) return;
    if (item || (key === "0" && !isTens)) {
      const restore = run?.restore ?? mark.restorer(true);
      const depth = run?.depth ?? undoing.actions.length;
      focus(item ? mark.toggle(item) : mark.zero());
      run = { digits: item ? typed : key, restore, depth, change: mark.change, time: performance.now() };
    } else {
      run?.restore();
      undoing.actions.length = run?.depth ?? undoing.actions.length;
      box.begin(typed);
    }
  };
  return Object.fromEntries([..."0123456789,./"].map((key) => [key, marking(() => press(key))]));
}
