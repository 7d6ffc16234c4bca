// Sorts and filters each table of students. Without it the tables are still whole.
const collator = new Intl.Collator(undefined, { numeric: true });
// Laying out thousands of rows at every key press would be slow.
const PAGE = 200;

document.querySelectorAll(".students").forEach((section, number) => {
  const body = section.querySelector("tbody");
  const headers = [...section.querySelectorAll("thead th:has(button)")];
  const search = section.querySelector("input");
  const more = section.querySelector(".more");
  const rows = [...body.rows].map((row) => {
    const cells = [...row.cells].slice(0, headers.length);
    return {
      row,
      text: cells.map((cell) => cell.textContent).join(" ").toLowerCase(),
      keys: cells.map((cell) => cell.dataset.score ?? cell.textContent.trim()),
    };
  });
  // Kept in the browser's history, so that Back finds the table as it was left.
  const view = history.state?.[number] ?? { wanted: "", most: PAGE, column: null, sign: 1 };

  const show = () => {
    const wanted = view.wanted.trim().toLowerCase();
    const found = rows.filter(({ text }) => text.includes(wanted));
    const shown = found.slice(0, view.most);
    body.replaceChildren();
    for (const { row } of shown) body.append(row);
    more.hidden = shown.length === found.length;
    section.querySelector("output").value = `${shown.length} of ${rows.length}`;
  };
  const sort = () => {
    const { column, sign } = view;
    const compare = headers[column].matches(".number") ? (a, b) => a - b : collator.compare;
    headers.forEach((header) => header.removeAttribute("aria-sort"));
    headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows.sort((a, b) => sign * compare(a.keys[column], b.keys[column]));
  };
  const change = (changes) => {
    Object.assign(view, changes);
    if ("column" in changes) sort();
    show();
    history.replaceState({ ...history.state, [number]: view }, "");
  };

  search.value = view.wanted;
  if (view.column !== null) sort();
  show();
  section.classList.add("paged");
  search.addEventListener("input", () => change({ wanted: search.value }));
  more.addEventListener("click", () => change({ most: view.most + PAGE }));
  headers.forEach((header, column) => {
    header.querySelector("button").addEventListener("click", () => {
      change({ column, sign: view.column === column ? -view.sign : 1 });
    });
  });
});
