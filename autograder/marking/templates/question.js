// One question, one answer at a time.
const answerLink = (place, attempt) => linkTo("answer", place, attempt);

const QUEUE_LIFE = 15_000;
const awaitsMark = (state) => ["unmarked", "outdated"].includes(state);
const isDisputed = (state) => state === "disputed";

async function questionView(place, attempt, isSeeking) {
  const opened = performance.now();
  const asked = { place, marker: marker() };
  let queue = await recall("queue", asked);
  const state = (stack) => stateOf(stack, place, queue.since);
  const holding = (id) => queue.stacks.find((stack) => stack.attempts.includes(id));
  const first = (isWanted) => queue.stacks.find((stack) => isWanted(state(stack)));
  const stack = attempt ? holding(attempt) : (first(awaitsMark) ?? first(isDisputed) ?? queue.stacks[0]);
  const wanted = { place, attempts: stack?.attempts ?? [attempt] };
  const card = await recall("card", wanted);
  const [id] = card.attempts;
  if (!holding(id)) queue = await refresh("queue", asked);

  const mark = new Mark(queue, { rubric: queue.rubric, ...card }, true);
  // Disputes are a queue of their own.
  const isWanted = isDisputed(mark.state) && !isSeeking ? isDisputed : awaitsMark;
  const at = () => queue.stacks.indexOf(holding(id));
  const step = (by) => queue.stacks.at((at() + by) % queue.stacks.length);
  const openAhead = () =>
    [...queue.stacks.slice(at() + 1), ...queue.stacks.slice(0, at())].filter((each) => isWanted(state(each)));

  // Another marker has been here since the queue was fetched.
  if (isSeeking && !awaitsMark(mark.state)) {
    cache.clear();
    queue = await refresh("queue", asked);
    const [next] = openAhead();
    return next ? questionView(place, next.attempts[0], true) : { ...(await overviewView()), hash: "#" };
  }

  const visit = (next, seeking) => go(answerLink(place, next.attempts[0]), { seeking });
  const view = answerView(mark, queue, at(), {
    previous: () => visit(step(-1)),
    next: () => visit(step(1)),
    unmarked() {
      if (openAhead().length) visit(openAhead()[0], isWanted === awaitsMark);
      else if (isWanted(mark.state)) view.say("This is the last answer that awaits you here.");
      else go("#");
    },
  });

  const age = (data) => performance.now() - data.since;
  const essence = ({ attempts, version, judgement, state, rubric }) => [
    attempts, version, judgement, state, rubric,
  ];
  async function lookAhead() {
    // What was fetched in advance may be old. Once the marker has begun, the server judges that.
    const fresh = !isPack && card.since < opened ? await refresh("card", wanted) : card;
    if (!same(essence(fresh), essence(card)) && !mark.isTouched && view.isIdle()) {
      return reload({ seeking: isSeeking });
    }
    for (const { attempts } of [...openAhead().slice(0, 3), step(1), step(-1)]) {
      if (view.element.isConnected) await recall("card", { place, attempts });
    }
    if (age(queue) > QUEUE_LIFE && view.element.isConnected) {
      queue = await refresh("queue", asked);
    }
  }
  return { ...view, hash: answerLink(place, id), shown: () => quietly(lookAhead()) };
}

function progressOf({ stacks, place, since }) {
  const students = (some) => some.reduce((sum, stack) => sum + stack.attempts.length, 0);
  const open = stacks.filter((stack) => needsMarker(stateOf(stack, place, since)));
  const [all, done] = [students(stacks), students(stacks) - students(open)];
  const bar = h("progress", { max: all, value: done, "aria-label": "Answers marked" });
  return [bar, " ", h("small", {}, `${done} of ${all} marked`)];
}

function answerView(mark, queue, at, moves) {
  const card = mark.data;
  const progress = h("span.push");
  const alerts = h("div");
  const flag = h("div");
  const panel = markingPanel(mark, moves, () => show());
  const twins = card.attempts.length;
  // The progress bar counts submissions, so say why this total is smaller.
  const different = queue.stacks.some(({ attempts }) => attempts.length > 1) ? " different ones" : "";

  function show() {
    progress.replaceChildren(...progressOf(queue));
    if (alerts.dataset.state !== mark.state) {
      alerts.replaceChildren(...present([warning(mark, panel.focus)]));
      alerts.dataset.state = mark.state;
    }
    const why = list(flagReasons(card)) ?? " by you.";
    const flagged = h("div.notice", {}, h("b", {}, "This submission is flagged"), why);
    flag.replaceChildren(...present([isFlagged(card.attempts[0], card) && flagged]));
    panel.show();
  }
  mark.onChange = show;
  show();

  const changes = card.difference
    ? h("div.prose", { html: card.difference })
    : h("p", {}, "The words are the same. Its pictures, its files or the notebook have changed.");
  const reading = h("section", { "aria-label": "The answer" }, [
    h("div.row", {}, h("h1", {}, queue.title), progress),
    queue.asked && h("div.reference", {}, fold("The question", false, h("div.prose", { html: queue.asked }))),
    h("div.row", {}, [
      h("h2", { id: "position" }, `Answer ${at + 1} of ${queue.stacks.length}${different}`),
      twins > 1 && h("span.tag", {}, `${twins} identical answers, marked together`),
      h("span.push", {}, twins === 1 && nameButton(card)),
      !isPack && h("a.aside", { href: `#paper/${card.attempts[0]}` }, "Whole submission"),
    ]),
    alerts,
    card.pointers.map((pointer) => h("p.notice", {}, pointer)),
    h("div.theirs", { html: card.answer || "<p>This task has no cell. See the notebook below.</p>" }),
    "difference" in card && fold("What changed", true, changes),
    filesOf(card),
    flag,
  ]);
  const reference = h("section.reference", { "aria-label": "For reference" }, [
    queue.scheme && fold("Mark scheme", true, h("div.prose", { html: queue.scheme })),
    queue.model && fold("Model answer", !queue.scheme, h("div.prose", { html: queue.model })),
    noticed(card),
    restOfWork(card),
  ]);
  const element = h("div.columns", {}, reading, panel.element, reference);
  return {
    element,
    title: queue.title,
    place: queue.place[0],
    keys: panel.keys,
    mayLeave: panel.mayLeave,
    say: panel.say,
    focus: () => (mark.state === "disputed" ? alerts.firstChild.focus() : panel.focus()),
    isIdle: () => element.isConnected && !$("dialog[open], textarea:focus, header input:focus"),
  };
}
