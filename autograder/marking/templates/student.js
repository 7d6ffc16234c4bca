// One student, by name: their work beside the feedback that they got, a final mark and a reply.
async function findView(text) {
  const { students, count: all } = await load("find", { student: text });
  const link = ({ assignment, student }) => linkTo("student", assignment, student);
  if (all === 1) return studentView(students[0].assignment, students[0].student);
  const title = all ? `${count(all, "student")} fit “${text}”` : `Nobody fits “${text}”`;
  const heading = h("h1", { tabIndex: -1 }, title);
  const lines = students.map((each) => h("a", { href: link(each) }, h("bdi", {}, each.who)));
  const more = all > students.length && h("p", {}, "Type more of the name to see the others.");
  const element = h("div.overview", {}, heading, list(lines), more);
  return { element, title, focus: () => (lines[0] ?? heading).focus() };
}

async function studentView(assignment, id) {
  await outbox.send();
  const data = await load("student", { assignment, student: id });
  const { student, paper, sent } = data;
  const scores = paper && scoresOf({ ...paper, since: data.since });
  const form = verdictForm(assignment, data, () => scores?.mayLeave() ?? true);
  const heading = h("h1", { tabIndex: -1 }, h("bdi", {}, data.who));
  const tab = (name) =>
    name === assignment ? h("b", {}, name) : h("a", { href: linkTo("student", name, student) }, name);
  const when = sent && new Date(sent.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const origin = sent
    ? `As it stood on ${when}, when ${number(sent.mark)} left for ${sent.platform}${sent.withPage ? " with this page" : ". The page itself was not sent"}.`
    : "As it stands. Nothing has left for a platform yet.";
  const feedback = data.feedback && h("section.seen", { "aria-label": "Their feedback" }, [
    h("h2", {}, "Their feedback"),
    h("p.soft", {}, origin),
    h("iframe", { title: "The feedback page", sandbox: "allow-popups allow-popups-to-escape-sandbox", srcdoc: data.feedback }),
  ]);
  const work = h("section", { "aria-label": "The grade" }, [
    heading,
    h("nav.row.aside", { "aria-label": "Their assignments" }, data.assignments.map(tab)),
    !scores && h("p", {}, h("b", {}, data.score === null ? data.status : `${number(data.score)} / ${number(data.points)}`)),
    data.lateness && h("p", {}, data.lateness),
    data.team && h("p", {}, `A question's mark is for all of ${data.team}. A final mark or a reply is for this student.`),
    data.status === "excused" && h("p.notice", {}, "They are excused in deadlines.toml, so no mark counts."),
    paper?.flagged && h("p.notice", {}, "It is flagged. ", h("a", { href: `#paper/${paper.id}` }, "Settle the flag")),
    scores ? [scores.final, scores.figures, scores.table] : list(data.notes),
    form.element,
    h("div.reference", {}, paper && noticed(paper), filesOf(data), paper && restOfWork(paper)),
  ]);
  return {
    element: h("div.columns.student", {}, work, feedback),
    title: data.who,
    place: assignment,
    hash: linkTo("student", assignment, student),
    mayLeave: () => scores?.mayLeave() ?? true,
    focus: () => heading.focus({ preventScroll: true }),
    shown: form.noteDraft,
  };
}

/** What is typed here is sent by its button. Until then, it is kept in this browser. */
function verdictForm(assignment, { student, version, verdict: stored, points }, mayLeave) {
  let seen = stored;
  const key = JSON.stringify(["verdict", assignment, student, version]);
  const saved = [seen.score === null ? "" : number(seen.score), seen.reason, seen.reply];
  const [score, reason, reply] = [
    h("input", { inputMode: "decimal", autocomplete: "off", size: 5 }),
    h("input", { autocomplete: "off", dir: "auto" }),
    h("textarea", { rows: 3, dir: "auto" }),
  ];
  const draft = JSON.parse(storage.get(key) || "null") ?? saved;
  [score, reason, reply].forEach((box, at) => (box.value = draft[at]));
  const error = h("p.error", { role: "alert" });

  function noteDraft() {
    const typed = [score.value, reason.value, reply.value];
    storage.set(key, same(typed, saved) ? "" : JSON.stringify(typed));
    outbox.draft = same(typed, saved) ? "" : "press Save";
    showStatus();
  }
  function read() {
    if (!score.value.trim()) return { score: null, reason: "", reply: reply.value.trim() };
    const given = score.value === saved[0] ? stored.score : readNumber(score.value, 0, points);
    if (!reason.value.trim()) throw new RangeError("Give the reason for the final mark.");
    return { score: given, reason: reason.value.trim(), reply: reply.value.trim() };
  }
  const put = (from, to) => outbox.put({ kind: "verdict", key, assignment, student, version, seen: from, verdict: to });
  async function save(event) {
    event.preventDefault();
    try {
      if (!mayLeave()) return;
      const [before, verdict] = [seen, read()];
      put(before, (seen = verdict));
      undoing.note("a final mark or a reply", () => put(verdict, before));
    } catch (refusal) {
      if (!(refusal instanceof RangeError)) throw refusal;
      error.textContent = refusal.message;
      return;
    }
    storage.set(key, "");
    outbox.draft = error.textContent = "";
    await outbox.send();
    // What was refused stays in its boxes, and is there again after a look at the other's.
    if (outbox.problems.has(key)) noteDraft();
    else if (!outbox.trouble && element.isConnected) reload();
  }
  const element = h("form.card.verdict", { onsubmit: save, oninput: noteDraft, "aria-label": "The whole assignment" }, [
    h("label", {}, "Reply to the student", reply),
    points > 0 && h("div.row", {}, [
      h("label", {}, `Final mark, out of ${number(points)}`, score),
      h("label.wide", {}, "Its reason, which the student sees", reason),
    ]),
    points > 0 && h("small", {}, "A final mark replaces the questions' marks and any late penalty, until other work arrives."),
    error,
    h("div.row", {}, h("button.main", {}, "Save")),
  ]);
  return { element, noteDraft };
}
