// One whole submission: why it is flagged, both readings of it, and every score to override.
function scoresOf(paper) {
  const { id, since } = paper;
  const rows = paper.questions.map((question) => ({
    question,
    mark: new Mark(question, { ...question, since }, false),
  }));
  const differing = rows.filter(({ question: q }) => ![null, q.automatic].includes(q.asWritten));
  const hasReadings = rows.some(({ question }) => question.asWritten !== null);
  const total = h("span");
  const sum = (score) => number(rows.reduce((all, row) => all + (score(row) ?? 0), 0));
  const now = ({ mark, question }) =>
    (mark.score ?? question.automatic) + (mark.change?.decided ? 0 : question.extraCredit);
  const boxes = [];

  function rowView({ question, mark }) {
    const { title, points, automatic, asWritten, byHand, place } = question;
    const box = markBox(mark, `Mark for ${title}`);
    const comment = commentBox(mark, { rows: 1, ariaLabel: `Comment on ${title}` });
    const alerts = h("div");
    const differs = differing.some((row) => row.mark === mark) ? ".differs" : "";
    mark.onChange = () => {
      box.show();
      if (comment.value !== mark.judgement.comment) comment.value = mark.judgement.comment;
      box.input.disabled = comment.disabled = mark.state === "disputed";
      alerts.replaceChildren(...present([warning(mark, () => box.input.focus())]));
      total.textContent = `${sum(now)} / ${sum((row) => row.question.points)}`;
    };
    mark.onChange();
    boxes.push(box);
    // Here Enter only takes the mark, since there may be more to override.
    box.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.stopPropagation();
      box.commitOrFocus();
    });
    const name = byHand ? h("a", { href: answerLink(place, id) }, title) : title;
    const extra = question.extraCredit && h("small", {}, ` ${signed(question.extraCredit)} extra`);
    return h("tr", {}, [
      h("th", { scope: "row" }, name, extra, alerts, box.error),
      hasReadings && h(`td.number${differs}`, {}, asWritten === null ? "–" : number(asWritten)),
      h(`td.number${differs}`, {}, automatic === null ? "–" : number(automatic)),
      h("td.number", {}, box.input, ` / ${number(points)}`),
      h("td", {}, comment),
    ]);
  }

  const titles = [hasReadings && "As written", hasReadings ? "Rescued" : "Automatic", "Override"];
  const asWritten = sum(({ question }) => question.asWritten ?? question.automatic);
  const automatic = sum(({ question }) => question.automatic);
  const table = h("table.marks", {}, [
    h("thead", {}, h("tr", {}, [
      h("th", { scope: "col" }, "Question"),
      present(titles).map((title) => h("th.number", { scope: "col" }, title)),
      h("th", { scope: "col" }, "Comment"),
    ])),
    h("tbody", {}, rows.map(rowView)),
  ]);

  const figure = (name, value) => h("div", {}, h("dt", {}, name), h("dd", {}, value));
  return {
    table,
    figures: h("dl.figures", {}, [
      hasReadings && figure("As written", asWritten),
      figure(hasReadings ? "Rescued" : "Automatic", automatic),
      figure("With your marks, before any late penalty", total),
    ]),
    final: paper.final !== null && h("p.notice", {}, `A final mark of ${number(paper.final)} counts in place of these.`),
    mayLeave: () => boxes.every((box) => box.commitOrFocus()),
    asWritten: differing.length && {
      words: `Use the score as written, ${asWritten}`,
      apply: () => differing.forEach(({ mark, question }) => mark.type(question.asWritten)),
    },
  };
}

async function paperView(attempt) {
  await outbox.send();
  const [paper, { flags }] = await Promise.all([
    load("paper", { attempts: [attempt] }),
    recall("flags", {}),
  ]);
  const { id } = paper;
  const { table, figures, final, mayLeave, asWritten } = scoresOf(paper);
  const panel = flagPanel(paper, flags, mayLeave, asWritten);
  const at = flags.findIndex((flag) => flag.id === id);
  const title = at < 0 ? "One submission" : `Flag ${at + 1} of ${flags.length}`;
  // For a flag, the code matters more than the table, unless a mark there awaits a decision.
  const isSettling = paper.flagged && !table.querySelector(".notice");
  const reading = h("section", { "aria-label": "Scores" }, [
    h("div.row", {}, [
      h("h1", {}, title),
      h("span.push", {}, nameButton(paper)),
      h("a.aside", { href: linkTo("student", paper.assignment, paper.student) }, "Final mark or reply"),
    ]),
    paper.flagged && h("div.notice", {}, h("b", {}, "Why it is flagged"), list(flagReasons(paper))),
    final,
    figures,
    isSettling ? fold("Override a score", false, table) : table,
  ]);
  const reference = h("section.reference", { "aria-label": "The work" }, [
    noticed(paper, paper.flagged ? [] : paper.reasons),
    filesOf(paper),
    restOfWork(paper),
  ]);
  return {
    element: h("div.columns.paper", {}, reading, panel.element, reference),
    title,
    place: paper.assignment,
    hash: `#paper/${id}`,
    keys: panel.keys,
    mayLeave,
    focus: panel.focus,
  };
}

function flagPanel(paper, flags, mayLeave, asWritten) {
  const { id, clearing } = paper;
  const isUp = isFlagged(id, paper);
  const at = flags.findIndex((flag) => flag.id === id);
  const isOpen = (flag) => flag.id !== id && outbox.over(flagKey(flag.id), 0)?.flagged !== false;
  const ahead = [...flags.slice(at + 1), ...flags.slice(0, at + 1)].find(isOpen);
  const onward = () => mayLeave() && go(ahead ? `#paper/${ahead.id}` : "#");
  const rest = h("h2", { tabIndex: -1 }, isUp ? "Settle the flag" : "Not flagged");
  const comment = h("textarea", { rows: 3, id: "comment", dir: "auto" });
  // The comment is sent with the decision. Until then, it is kept in this browser.
  comment.value = storage.get(`remark/${id}`) ?? "";
  const noteDraft = () => {
    storage.set(`remark/${id}`, comment.value);
    outbox.draft = comment.value && "the comment goes with your decision";
    showStatus();
  };
  comment.oninput = noteDraft;

  const clear = (before) => () => {
    if (!isUp || !mayLeave()) return;
    before?.();
    setFlag([id], paper, false, comment.value.trim());
    comment.value = "";
    noteDraft();
    onward();
  };
  const keys = {
    a: clear(),
    w: () => asWritten && clear(asWritten.apply)(),
    f: () => askFlag([id], paper, reload),
    Enter: onward,
    ArrowRight: onward,
    Escape: () => rest.focus(),
  };
  const settling = [
    h("label", { htmlFor: "comment" }, "Comment for the student"),
    comment,
    h("div.row", {}, [
      button(".main", "Accept the scores shown", keys.a, "A"),
      asWritten && button("", asWritten.words, keys.w, "W"),
    ]),
  ];
  const settled = [
    clearing && h("p.soft", {}, `${clearing.author} cleared its flag${quoted(clearing.comment)}.`),
    h("div.row", {}, button("", "Flag it", keys.f, "F")),
  ];
  const element = h("section.panel", { "aria-label": "The flag" }, [
    h("div.row", {}, rest),
    isUp ? settling : settled,
    h("div.row", {}, button("", ahead ? "Next flag" : "All questions", onward, "Enter")),
  ]);
  return { element, keys, focus: () => rest.focus({ preventScroll: true }) };
}
