// Mends to the theme, for the keyboard and for phones.
"use strict";

// Whatever scrolls sideways, such as wide maths, shows that it does, and the keyboard can reach it.
{
  const SCROLLERS = "div.math mjx-container, .bd-article pre, .cell_output .output, .pst-scrollable-table-container";

  const mark = (element) => {
    const hidden = element.scrollWidth - element.clientWidth;
    if (hidden > 0) element.tabIndex = 0;
    element.classList.toggle("more-left", element.scrollLeft > 2);
    element.classList.toggle("more-right", hidden - element.scrollLeft > 2);
  };
  const markAll = () => document.querySelectorAll(SCROLLERS).forEach(mark);
  // The page changes size when its maths is typeset, a dropdown opens or the window turns.
  new ResizeObserver(markAll).observe(document.querySelector("main"));
  document.addEventListener("scroll", ({ target }) => target.matches?.(SCROLLERS) && mark(target), true);
}

// A drawer closes when one of its links is followed. On a wide screen it is a sidebar, and stays.
for (const side of ["primary", "secondary"]) {
  const drawer = document.querySelector(`.bd-sidebar-${side}`);
  drawer?.addEventListener("click", ({ target }) => {
    if (target.closest("a") && getComputedStyle(drawer).position === "fixed") {
      document.getElementById(`pst-${side}-sidebar-checkbox`).checked = false;
    }
  });
}

// The search overlay keeps the focus in its one field, and gives it back when it closes.
{
  const overlay = document.querySelector(".search-button__wrapper");
  const field = overlay.querySelector("input");
  let opener;

  Object.assign(overlay.querySelector(".search-button__search-container"), { role: "dialog", ariaModal: "true", ariaLabel: "Search" });
  field.addEventListener("focus", ({ relatedTarget }) => (opener ??= relatedTarget));
  overlay.addEventListener("keydown", (event) => event.key === "Tab" && event.preventDefault());
  overlay.addEventListener("mousedown", (event) => event.target !== field && event.preventDefault());
  new MutationObserver(() => {
    if (overlay.matches(".show")) return;
    opener?.focus({ preventScroll: true });
    opener = null;
  }).observe(overlay, { attributeFilter: ["class"] });
}
