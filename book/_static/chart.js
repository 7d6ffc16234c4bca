// A small line chart in SVG, for the explorers. It is a classic script, not a
// module, so that the explorers also work on a page that was opened as a file.
"use strict";

class Chart {
  static #MARGIN = { top: 12, right: 16, bottom: 46, left: 62 };

  #host;
  #spec;

  /** The chart is drawn at its host's width, so that its text is as large on a phone. */
  constructor(host) {
    this.#host = host;
    new ResizeObserver(() => requestAnimationFrame(() => this.#render())).observe(host);
  }

  /**
   * Draw {description, x, y, lines, dots}. An axis is {label, min, max, log, whole, ticks},
   * a line is {points, colour, style, label} and a dot is {point, colour, hollow}.
   * Each of an axis's own ticks is [value, text].
   */
  draw(spec) {
    this.#spec = spec;
    this.#render();
  }

  /** Three significant figures, with a power of ten only where it is needed. */
  static format(value) {
    if (value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e4)) {
      return String(Number(value.toPrecision(3)));
    }
    const [digits, exponent] = value.toExponential(2).split("e");
    const raised = [...String(Number(exponent))].map((sign) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[sign] ?? "⁻").join("");
    return Number(digits) === 1 ? `10${raised}` : `${Number(digits)} × 10${raised}`;
  }

  /** A logarithmic axis with 1 in the middle. It grows in big steps, so mostly stands still. */
  static axisAroundOne(label, values) {
    const reach = Math.max(...values.map((value) => Math.abs(Math.log10(value))));
    const decades = [2, 4, 8, 16, 40].find((step) => step >= reach) ?? 80;
    return { label, log: true, min: 10 ** -decades, max: 10 ** decades };
  }

  static #ticks({ min, max, log, whole, ticks: own }) {
    if (own) return own;
    const [low, high] = log ? [Math.ceil(Math.log10(min) - 1e-9), Math.floor(Math.log10(max) + 1e-9)] : [min, max];
    const rough = Math.max((high - low) / 6, log || whole ? 1 : 0);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].find((size) => size * power >= rough) * power;
    const ticks = [];
    for (let count = Math.ceil(low / step); count * step <= high; count++) {
      ticks.push(log ? 10 ** (count * step) : count * step);
    }
    return ticks.map((tick) => [tick, Chart.format(tick)]);
  }

  static #scale({ min, max, log }, length) {
    const warp = log ? Math.log10 : (value) => value;
    return (value) => (length * (warp(value) - warp(min))) / (warp(max) - warp(min));
  }

  static #add(parent, tag, attributes, text = "") {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.textContent = text;
    return parent.appendChild(element);
  }

  static #addLine(parent, { colour = "currentColor", style = "solid" }, points) {
    const path = points.map((point) => point.map((at) => at.toFixed(1))).join(" ");
    Chart.#add(parent, "polyline", { points: path, class: style, style: `--colour: ${colour}` });
  }

  #legend() {
    const legend = Object.assign(document.createElement("ul"), { className: "chart-legend" });
    for (const line of this.#spec.lines.filter((line) => line.label)) {
      const item = legend.appendChild(document.createElement("li"));
      const key = Chart.#add(item, "svg", { width: 26, height: 12, "aria-hidden": true });
      Chart.#addLine(key, line, [[0, 6], [26, 6]]);
      item.append(line.label);
    }
    return legend;
  }

  #render() {
    const outerWidth = this.#host.clientWidth;
    if (!this.#spec || !outerWidth) return;
    const { description, x, y, lines, dots = [] } = this.#spec;
    const { top, right, bottom } = Chart.#MARGIN;
    const left = Math.max(Chart.#MARGIN.left, ...(y.ticks ?? []).map(([, text]) => 26 + 7 * text.length));
    const add = Chart.#add;
    const width = outerWidth - left - right;
    const height = outerWidth < 480 ? 200 : 260;
    const across = Chart.#scale(x, width);
    const up = Chart.#scale(y, height);
    // Points far off the chart are pulled in, since browsers drop lines with huge coordinates.
    const place = (point) => [across(point[0]), height - Math.min(1e4, Math.max(-1e4, up(point[1])))];

    this.#host.replaceChildren(this.#legend());
    const size = { width: "100%", height: height + top + bottom };
    const svg = add(this.#host, "svg", { ...size, role: "img", "aria-label": description });
    const frame = add(svg, "g", { transform: `translate(${left} ${top})` });
    for (const [tick, text] of Chart.#ticks(x)) {
      const at = across(tick);
      add(frame, "line", { x1: at, x2: at, y1: 0, y2: height });
      add(frame, "text", { x: at, y: height + 18 }, text);
    }
    for (const [tick, text] of Chart.#ticks(y)) {
      const at = height - up(tick);
      add(frame, "line", { x1: 0, x2: width, y1: at, y2: at });
      add(frame, "text", { x: -6, y: at + 4, class: "end" }, text);
    }
    add(frame, "text", { x: width / 2, y: height + 40 }, x.label);
    add(frame, "text", { x: -height / 2, y: 14 - left, transform: "rotate(-90)" }, y.label);

    const clipped = add(frame, "svg", { width, height });
    for (const line of lines) Chart.#addLine(clipped, line, line.points.map(place));
    for (const { point, colour = "currentColor", hollow } of dots) {
      const [cx, cy] = place(point);
      if (cx < 0 || cx > width || cy < 0 || cy > height) continue;
      const look = { class: hollow ? "hollow" : "filled", style: `--colour: ${colour}` };
      add(frame, "circle", { cx, cy, r: 5, ...look });
    }
  }
}
