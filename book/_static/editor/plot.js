// Draws what page_pyplot.py recorded, with Observable Plot.
import { add } from "./dom.js";

const DASHES = { "--": "7 4", ":": "1.5 3.5", "-.": "9 3 2 3" };
const SYMBOLS = { s: "square", D: "diamond2", d: "diamond", "*": "star", "+": "plus", x: "times", "^": "triangle", v: "triangle", "<": "triangle", ">": "triangle" };
const GREEK = new Map(Object.entries({ alpha: "α", beta: "β", chi: "χ", mu: "μ", phi: "φ", sigma: "σ" }));
const TURNS = { v: 180, "<": -90, ">": 90 };

/** Near-black ink would vanish in the dark theme. */
const ink = (colour) => (/^(black|#([0-3].)\2\2)$/.test(colour) ? "currentColor" : colour);
/** What Matplotlib would typeset is shown as typed, but for the course's own symbols. */
const plain = (words) => words.replace(/\$([^$]*)\$/g, (_, maths) => maths.replace(/\\([a-z]+)/g, (typed, name) => GREEK.get(name) ?? typed));

function scaleOf({ label, scale, view, ticks }, count) {
  const [low, high] = view.toSorted((a, b) => a - b);
  const digits = Math.min(15, 3 + Math.max(0, Math.ceil(Math.log10(Math.max(-low, high) / (high - low)))));
  const format = (value) => (digits > 4 ? String(Number(value.toPrecision(digits))) : Chart.format(value));
  const own = ticks && new Map(ticks.filter(([at]) => at >= low && at <= high));
  // On a log scale the library ticks every digit, which is too many to label.
  const isLabelled = (at) => scale !== "log" || high / low < 5 || (high / low < 300 ? /^[125]e/ : /^1e/).test(at.toExponential(0));
  const tickFormat = (at) => own?.get(at) ?? (own || isLabelled(at) ? format(at) : "");
  const labelling = { label: plain(label) || null, labelAnchor: "center", labelArrow: "none" };
  return { type: scale, domain: view, ticks: own ? [...own.keys()] : count, tickFormat, ...labelling };
}

function marksOf(Plot, mark, { x, y }) {
  const { kind, alpha: opacity, marker } = mark;
  const [colour, indices] = [ink(mark.colour), (mark.x ?? mark.y).map((_, at) => at)];
  const stroke = { stroke: colour, opacity, strokeWidth: 1.4 * mark.width, strokeDasharray: DASHES[mark.dash] };
  // As in Matplotlib, what a log scale cannot show lies far below it.
  const shown = (name, axis) => mark[name]?.map((at) => (at !== null && at <= 0 && axis.scale === "log" ? Math.min(...axis.view) / 1e3 : at));
  const [xs, x2, ys, y2] = [shown("x", x), shown("x2", x), shown("y", y), shown("y2", y)];
  if (kind === "rule") return xs ? Plot.ruleX(xs, stroke) : Plot.ruleY(ys, stroke);
  if (kind === "bars") return Plot.rect(indices, { x1: xs, x2, y1: ys, y2, fill: colour, opacity });
  if (kind === "area") return Plot.areaY(indices, { x: xs, y1: ys, y2, fill: colour, opacity });
  if (kind === "image") {
    const size = { width: mark.rows[0].length, height: mark.rows.length, imageRendering: "pixelated" };
    return Plot.raster(mark.rows.flat(), { ...size, x1: xs[0], x2: x2[0], y1: ys[0], y2: y2[0] });
  }
  const r = mark.size * (".,".includes(marker) ? 0.3 : 0.55);
  const dots = { r, symbol: SYMBOLS[marker] ?? "circle", rotate: TURNS[marker], stroke: colour, fill: mark.hollow ? "none" : colour, opacity };
  return [mark.dash && Plot.line(indices, { x: xs, y: ys, ...stroke }), marker && Plot.dot(indices, { x: xs, y: ys, ...dots })].filter(Boolean);
}

function addLegend(Plot, figure, entries) {
  const legend = add(figure, "ul", "chart-legend");
  const [axis, bare] = [{ scale: "linear" }, { domain: [0, 2], axis: null }];
  for (const entry of entries) {
    const isLine = ["line", "rule"].includes(entry.kind);
    const places = isLine ? { kind: "line", x: [-1, 1, 3], y: [1, 1, 1] } : { kind: "bars", x: [0], x2: [2], y: [0], y2: [2] };
    const key = Plot.plot({ width: 28, height: 14, margin: 0, x: bare, y: bare, marks: [marksOf(Plot, { ...entry, ...places }, { x: axis, y: axis })] });
    key.ariaHidden = "true";
    add(legend, "li").append(key, plain(entry.label));
  }
}

function describe({ x, y, marks }) {
  const ends = marks
    .filter(({ kind, label, dash, y }) => kind === "line" && label && dash && y[0] != null && y.at(-1) !== null)
    .map(({ label, y }) => `${label} goes from ${Chart.format(y[0])} to ${Chart.format(y.at(-1))}.`);
  return [`${y.label || "A plot"} against ${x.label || "x"}.`, ...ends].join(" ");
}

function draw(Plot, figure, plot) {
  const unknown = plot.marks.find(({ colour }) => colour === "none" || !CSS.supports("color", colour));
  if (unknown) throw new Error(`the colour ${unknown.colour}`);
  for (const title of [plot.figure_title, plot.title].filter(Boolean)) add(figure, "p", "editor-plot-title", plain(title));
  if (plot.legend.length) addLegend(Plot, figure, plot.legend);
  const image = plot.marks.find(({ kind }) => kind === "image");
  const width = Math.min(figure.clientWidth || 320, image ? 340 : 720);
  const [x, y] = [scaleOf(plot.x, width < 480 ? 4 : 7), scaleOf(plot.y, 6)];
  const longest = Math.max(6, ...(plot.y.ticks ?? []).map(([, text]) => text?.length ?? 0));
  const marginLeft = Math.min(width / 2, 34 + 7 * longest);
  const height = image ? { aspectRatio: 1 } : { height: width < 480 ? 260 : 320 };
  const color = image && { scheme: image.scheme, domain: image.ends, clamp: true, label: image.scale_label };
  const marks = [plot.marks.map((mark) => marksOf(Plot, mark, plot)), Plot.frame({ strokeOpacity: 0.4 })];
  const chart = Plot.plot({ width, ...height, marginLeft, marginTop: 10, marginBottom: 46, clip: true, x, y, color, marks, ariaLabel: describe(plot) });
  chart.setAttribute("role", "img");
  // The chart as a whole has the description.
  for (const part of chart.querySelectorAll("[aria-label]")) part.removeAttribute("aria-label");
  figure.append(chart);
  if (image) figure.append(chart.legend("color"));
}

/** `library` is the address of plot-library.js. */
export async function addPlot(parent, plot, library) {
  const figure = add(parent, "figure", "editor-plot");
  try {
    if (plot.lacks) throw new Error(plot.lacks);
    draw(await import(library), figure, plot);
  } catch (error) {
    figure.replaceChildren();
    add(figure, "p", "panel-note", `This page cannot draw this plot (${error.message}). Try it in Jupyter or Colab.`);
  }
}
