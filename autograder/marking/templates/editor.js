// The boxes for a mark and a comment, and what must be read before either is used.

/** A mark is taken when it is whole: on Enter, or on leaving the box. So 40 is never 4. */
function markBox(mark, label) {
  const error = h("p.error", { role: "alert", id: `error-${randomId()}` });
  const placeholder = mark.data.automatic === null ? "–" : number(mark.data.automatic);
  const input = h("input", { inputMode: "decimal", autocomplete: "off", placeholder });
  input.setAttribute("aria-label", label);
  input.setAttribute("aria-describedby", error.id);
  let isDraft = false;

  const say = (draft, refusal = "") => {
    isDraft = Boolean(draft);
    error.textContent = refusal;
    input.setAttribute("aria-invalid", Boolean(refusal));
    outbox.draft = draft;
    showStatus();
  };
  const show = () => {
    input.value = mark.score === null ? "" : number(mark.score);
    if (isDraft) say("");
  };
  /** False if what was typed is refused. */
  const commit = () => {
    if (!isDraft) return true;
    try {
      mark.type(input.value.trim() ? readNumber(input.value, 0, mark.points) : null);
      show();
      return true;
    } catch (refusal) {
      if (!(refusal instanceof RangeError)) throw refusal;
      say("that is no mark", refusal.message);
      return false;
    }
  };
  input.oninput = () => {
    mark.isTouched = true;
    say("press Enter");
  };
  // After a look at another window, typing goes on where it stopped.
  let isAway = false;
  input.onblur = () => {
    isAway = document.activeElement === input;
    commit();
  };
  input.onfocus = () => isAway || input.select();
  input.addEventListener("keydown", (event) => event.key === "Escape" && show());
  show();
  const commitOrFocus = () => {
    if (commit()) return true;
    input.focus();
    return false;
  };
  const begin = (text) => {
    input.focus();
    input.value = text;
    input.oninput();
  };
  return { input, error, commitOrFocus, show, begin };
}

function commentBox(mark, properties) {
  const box = h("textarea", { value: mark.judgement.comment, dir: "auto", ...properties });
  box.oninput = () => mark.comment(box.value, 700);
  box.onblur = () => outbox.send();
  return box;
}

const scoreWords = (score) => (score === null ? "no mark" : number(score));
const quoted = (comment) => (comment ? ` (“${comment}”)` : "");

/** Empty unless the mark awaits a decision. `after` runs when one has been made. */
function warning(mark, after) {
  const { disputes, marker: giver, score, judgement } = mark.data;
  const choice = (kind, words, action, key) => button(kind, words, () => after(action()), key);
  const notice = (words, ...buttons) =>
    h("div.notice", { tabIndex: -1, role: "group", "aria-label": "Warning" }, [
      h("p", {}, words),
      h("div.row", {}, buttons),
    ]);

  if (mark.state === "outdated") {
    const why =
      score > mark.points
        ? `The question is now worth ${number(mark.points)}, and ${giver} gave ${number(score)}.`
        : `This answer has changed since ${giver} gave it ${number(score)}.`;
    const keep = choice("", `Keep ${number(Math.min(score, mark.points))}`, () => mark.keep());
    if (mark.shared) keep.append(...keyHint("K"));
    return notice(`${why} It awaits a mark.`, keep);
  }
  if (mark.state !== "disputed") return null;
  const theirs = (rival) => `${rival.author}'s ${rival.score === null ? "comment" : number(rival.score)}`;
  const why = disputes.some(({ refused }) => refused === "changed")
    ? "The student's work has changed since it was read."
    : `Meanwhile, ${giver || "someone"} had given ${scoreWords(score)}${quoted(judgement.comment)}.`;
  const use = (rival) => () =>
    rival.score === null ? mark.comment(rival.judgement.comment) : mark.adopt(rival.judgement, rival.score);
  const stands = score === null || mark.data.waiting ? "Discard it" : `Keep ${number(score)}`;
  const refused = disputes.map((rival) => theirs(rival) + quoted(rival.judgement.comment));
  return notice(
    `Not applied: ${refused.join("; ")}. ${why}`,
    choice("", stands, () => mark.comment(judgement.comment)),
    disputes.map((rival) => choice("", `Use ${theirs(rival)}`, use(rival))),
  );
}

const flagReasons = ({ reasons, raised }) => [
  ...reasons,
  ...raised.map(({ author, comment }) => `${author} flagged it${comment ? `: ${comment}` : "."}`),
];

function historyOf({ history }) {
  // A marker's run of small steps is told as its last.
  const isStep = (entry, next) =>
    next && !entry.refused && !next.refused && !next.cause && entry.author === next.author &&
    Date.parse(next.time) - Date.parse(entry.time) < 60_000;
  const entries = history.filter((entry, at) => !isStep(entry, history[at + 1]));
  const line = ({ author, score, time, cause, refused, judgement: { comment } }) => {
    const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const remarks = present([when, cause, refused && "not applied"]).join(", ");
    return h("li", {}, `${author}: ${scoreWords(score)}${quoted(comment)} `, h("small", {}, remarks));
  };
  return entries.length ? h("div.history", {}, fold("History", false, h("ol", {}, entries.map(line)))) : null;
}

function askFlag(attempts, data, after) {
  const reason = h("input", { autocomplete: "off" });
  ask({
    title: "Flag this submission",
    fields: h("label", {}, "Why? The student does not see this.", reason),
    verb: "Flag",
    submit: () => setFlag(attempts, data, true, reason.value.trim()),
    after,
  });
}
