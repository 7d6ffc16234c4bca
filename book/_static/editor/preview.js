// A written answer as its marker will see it.

const PAUSE_MILLISECONDS = 200;
let loading;

/** A page with no maths of its own has not asked for MathJax. */
function mathJax(url) {
  loading ??= new Promise((resolve) => {
    if (window.MathJax?.startup?.promise) return resolve();
    const script = [...document.scripts].find(({ src }) => src.startsWith(url));
    (script ?? document.head.appendChild(Object.assign(document.createElement("script"), { src: url }))).addEventListener("load", resolve);
  });
  return loading.then(() => MathJax.startup.promise);
}

export function livePreview(parent, draft, showProse, mathJaxUrl) {
  // Sphinx tells MathJax to look only inside elements of this class.
  parent.classList.add("mathjax_process");
  async function show() {
    window.MathJax?.typesetClear?.([parent]);
    parent.hidden = draft.isBlank;
    showProse(parent, draft.text);
    if (!draft.text.match(/[$\\]/)) return;
    await mathJax(mathJaxUrl);
    MathJax.texReset();
    await MathJax.typesetPromise([parent]);
    // An opened file may be someone else's, and TeX's \href takes any address.
    for (const link of parent.querySelectorAll("mjx-container [href]")) link.removeAttribute("href");
  }
  let timer;
  draft.addEventListener("change", () => {
    clearTimeout(timer);
    timer = setTimeout(show, PAUSE_MILLISECONDS);
  });
  show();
}
