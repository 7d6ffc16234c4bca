// The first page: every written question with its progress and its markers, and the flags.
async function overviewView() {
  await outbox.send();
  cache.clear();
  const { questions, flags, ungraded, since } = await load("overview");
  const names = [...new Set([...questions.map((q) => q.place[0]), ...[...flags, ...ungraded].map((f) => f.assignment)])];
  const sections = names.sort().map((name) => [
    h("h2", {}, name),
    questions.filter((q) => q.place[0] === name).map((q) => questionCard({ ...q, since })),
    flagCard(flags.filter((flag) => flag.assignment === name)),
    ungradedCard(ungraded.filter((row) => row.assignment === name)),
  ]);
  const heading = h("h1", { tabIndex: -1 }, isPack ? `${setup.marker}'s answers to mark` : "All questions");
  const element = h("div.overview", {}, heading, sections);
  const first = element.querySelector(".button");
  const advice = isPack
    ? `${first ? "Your work is kept in this browser. When you stop" : "All done. Now"}, press “Save my marks”, and send that file back.`
    : !first && "No answer awaits you. Final grades are ready for autograder export.";
  heading.after(...present([advice && h("p", {}, advice)]));
  return { element, title: "All questions", focus: () => (first ?? heading).focus() };
}

function questionCard(question) {
  const { place, title, points, stacks, since, markers = [] } = question;
  const inState = (state) => stacks.filter((stack) => stateOf(stack, place, since) === state);
  const shortcut = (state, words) => {
    const found = inState(state);
    const href = found.length && answerLink(place, found[0].attempts[0]);
    return href && h("a.tag.bad", { href }, `${found.length} ${words}`);
  };
  const disputed = inState("disputed");
  const open = inState("unmarked").length + inState("outdated").length;
  const link = h(open ? "a.button" : "a", { href: answerLink(place) }, open ? "Mark" : "Review");
  link.ariaLabel = `${link.textContent}: ${title}`;
  return h("div.card", {}, [
    h("div.row", {}, [
      h("h3", {}, title),
      shortcut("outdated", "changed"),
      h("span", {}, progressOf(question)),
      link,
    ]),
    disputed.length && h("div.row.notice", {}, [
      h("span", {}, "A mark that was not applied holds its grade back until someone decides."),
      h("a.button.push", { href: answerLink(place, disputed[0].attempts[0]) }, `Settle ${count(disputed.length, "dispute")}`),
    ]),
    markers.length && markersTable(markers, points),
  ]);
}

function markersTable(markers, points) {
  const hasPacks = markers.some(({ left }) => left);
  const titles = present(["Marked", hasPacks && "Left in their pack", "Average"]);
  const row = ({ marker: name, marked, left, average }) => {
    const mean = average === null ? "–" : `${average.toFixed(2)} / ${number(points)}`;
    const figures = present([`${marked}`, hasPacks && `${left}`, mean]);
    return h("tr", {}, h("td", {}, name), figures.map((figure) => h("td.number", {}, figure)));
  };
  const head = [h("th", {}, "Marker"), titles.map((title) => h("th.number", {}, title))];
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, markers.map(row)));
}

function ungradedCard(rows) {
  const line = ({ assignment, student, who, status }) =>
    [h("a", { href: linkTo("student", assignment, student) }, h("bdi", {}, who)), `: ${status}`];
  const title = `${count(rows.length, "student")} with nothing that could be graded`;
  return rows.length ? h("div.card", {}, fold(title, false, list(rows.map(line)))) : null;
}

function flagCard(flags) {
  if (!flags.length) return null;
  const link = h("a.button", { href: `#paper/${flags[0].id}` }, `Review ${count(flags.length, "flag")}`);
  return h("div.card", {}, h("div.row", {}, h("h3", {}, "Flagged submissions"), link));
}
