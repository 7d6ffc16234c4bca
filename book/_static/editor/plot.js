// Draws what page_pyplot.py recorded, with the site's own chart.
import { add } from "./dom.js";

/** Turn one coordinate of the series into an axis, and a function that places a value on it. */
function axisOf({ label = "", scale, lim, ticks }, values) {
  if (values.some((value) => typeof value === "string")) {
    const names = [...new Set(values)];
    return [{ label, min: -0.6, max: names.length - 0.4, ticks: names.map((name, at) => [at, name]) }, (name) => names.indexOf(name)];
  }
  const log = scale === "log";
  const [warp, unwarp] = log ? [Math.log10, (power) => 10 ** power] : [Number, Number];
  const place = (value) => (value !== null && Number.isFinite(warp(value)) ? value : null);
  const warped = values.filter((value) => place(value) !== null).map(warp).sort((a, b) => a - b);
  const [low, high] = [warped[0] ?? 0, warped.at(-1) ?? 1];
  const margin = 0.05 * (high - low) || 0.5;
  const [min, max] = [lim?.[0] ?? unwarp(low - margin), lim?.[1] ?? unwarp(high + margin)];
  // The chart would mark only powers of ten, and a short axis has too few of them.
  const decade = Math.floor(Math.log10(min));
  const steps = log && high - low < 2.5 ? [0, 1, 2, 3].flatMap((up) => [1, 2, 5].map((size) => size * 10 ** (decade + up))) : undefined;
  const marks = (ticks ?? steps)?.filter((at) => at >= min && at <= max).map((at) => [at, Chart.format(at)]);
  return [{ label, log, min, max, ticks: marks }, place];
}

/** Near-black ink would vanish in the dark theme. */
const ink = (colour) => (/^(k|black|#([0-3].)\2\2)$/.test(colour) ? undefined : colour);

function addChart(figure, plot) {
  const [[x, placeX], [y, placeY]] = ["x", "y"].map((name) => axisOf(plot[name], plot.series.flatMap((series) => series[name] ?? [])));
  const lines = plot.series.map((series) => {
    // A rule across the chart has only one coordinate.
    const [xs, ys] = [series.x?.map(placeX) ?? [x.min, x.max], series.y?.map(placeY) ?? [y.min, y.max]];
    const points = xs.map((at, index) => [at, ys[index]]).filter((point) => !point.includes(null));
    return { ...series, colour: ink(series.colour), points };
  });
  const bands = plot.bands.map((band) => ({ ...band, style: "band" }));
  const ends = lines
    .filter(({ label, style, points }) => label && style !== "none" && points.length)
    .map(({ label, points }) => `${label} goes from ${Chart.format(points[0][1])} to ${Chart.format(points.at(-1)[1])}.`);
  const description = [`${y.label || "A plot"} against ${x.label || "x"}.`, ...ends].join(" ");
  new Chart(add(figure, "div", "chart")).draw({ description, x, y, lines, bands });
}

function addImage(figure, { rows, min, max, label }) {
  const scale = `${label || "The value"} runs from ${Chart.format(min)} (faint) to ${Chart.format(max)} (strong).`;
  const canvas = Object.assign(add(figure, "canvas"), { width: rows[0].length, height: rows.length, role: "img", ariaLabel: scale });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "#2b8cd6" });
  for (const [top, row] of rows.entries()) {
    for (const [left, value] of row.entries()) {
      context.globalAlpha = Math.min(1, Math.max(0, (value - min) / (max - min || 1)));
      context.fillRect(left, top, 1, 1);
    }
  }
  add(figure, "p", "panel-note", scale);
}

export function addPlot(parent, plot) {
  const figure = add(parent, "figure", "editor-plot");
  if (plot.title) add(figure, "figcaption", "", plot.title);
  if (plot.image) addImage(figure, plot.image);
  else addChart(figure, plot);
}
