// The rubric's items, and the dialog that adds or changes one.
function rubricList(mark, edited) {
  const rows = mark.rubric.map((item, at) => {
    const { points, text, retired } = item.wording;
    const box = h("input", { type: "checkbox", onchange: () => mark.toggle(item) });
    const words = item.html ? h("div.prose", { html: item.html }) : h("div", {}, text);
    if (retired) words.append(h("small", {}, " No longer offered."));
    const key = h("span.key", { "aria-hidden": "true" }, at < 9 && String(at + 1));
    if (at < 9) box.setAttribute("aria-keyshortcuts", at + 1);
    const worth = h(points < 0 ? "b.bad" : "b.good", {}, signed(points));
    const edit = button(".plain", "Edit", () => askItem(mark, item, edited));
    edit.setAttribute("aria-label", `Edit item ${at + 1}`);
    return { item, box, row: h(retired ? "li.retired" : "li", {}, h("label", {}, box, key, worth, words), edit) };
  });
  return {
    list: rows.length ? h("ol.items", {}, rows.map(({ row }) => row)) : null,
    show: () =>
      rows.forEach(({ item, box }) => Object.assign(box, { checked: mark.has(item), disabled: !mark.mayToggle(item) })),
  };
}

/** With no item, a new one, which this answer is given. */
function askItem(mark, item, after) {
  const old = item?.wording ?? null;
  const text = h("input", { value: old?.text ?? "", maxLength: 2000, autocomplete: "off" });
  const points = h("input", { value: old ? number(old.points) : "", autocomplete: "off" });
  const submit = () => {
    if (!text.value.trim()) throw new RangeError("Write the sentence that the student will read.");
    const worth = readNumber(points.value, -mark.points, mark.points);
    const saved = item ?? { id: randomId() };
    mark.saveItem(saved, { points: worth, text: text.value.trim(), retired: old?.retired ?? false });
    if (!item) mark.toggle(saved);
  };
  const retire = () => mark.saveItem(item, { ...old, retired: !old.retired });
  ask({
    title: item ? "Change this item" : "Add an item",
    fields: [
      h("label", {}, "A sentence for the student", text),
      h("label", {}, "Points. Below 0 deducts.", points),
      item && h("p.soft", {}, "The change reaches every answer that has the item."),
    ],
    verb: item ? "Change" : "Add and give it",
    others: item ? [[old.retired ? "Offer it again" : "Stop offering it", retire]] : [],
    submit,
    after,
  });
}
