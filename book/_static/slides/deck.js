// Start reveal.js, and tell MathJax how to set a deck's maths.

window.MathJax = {
  // Every slide but one is hidden, and there MathJax cannot measure the text's height.
  chtml: { matchFontHeight: false, scale: 1.1 },
  options: { enableMenu: false, ignoreHtmlClass: "reveal", processHtmlClass: "math|equation" },
};

Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 4,
  center: false,
  hash: true,
  hashOneBasedIndex: true,
  transition: "none",
  backgroundTransition: "none",
  // Arrows would cover the slide's number. Only a touch screen, with no keys, needs them.
  controls: matchMedia("(pointer: coarse)").matches,
  scrollActivationWidth: null,
  plugins: [RevealNotes],
});

Reveal.addKeyBinding({ keyCode: 84, key: "T", description: "Notes, on screen and in print" }, () => {
  Reveal.configure({ showNotes: !Reveal.getConfig().showNotes });
  // The notes take a quarter of the width, so the slide must shrink to fit beside them.
  Reveal.layout();
});
