// Depth, width, scheme and multiplier → the signal's spread by layer.
"use strict";

new Explorer("spread", (data, { scheme, multiplier, depth, width }) => {
  const { colour, label, first, factor } = data.schemes[scheme];
  const theory = Array.from({ length: depth }, (_, index) => multiplier * first * (multiplier * factor) ** index);
  const networks = data.wander[width].map((ratios) => theory.map((spread, index) => spread * ratios[index]));
  const byLayer = (spreads) => spreads.map((spread, index) => [index + 1, spread]);
  const ends = networks.map((spreads) => spreads.at(-1));
  const [least, most] = [Math.min(...ends), Math.max(...ends)].map(Chart.format);
  const change = theory.at(-1) / theory[0];
  const times = Chart.format(change);
  const fate = times === "1" ? "holds" : `${change < 1 ? "fades" : "grows"} to ${times} times its first size`;
  return {
    shown: { width: data.widths[width] },
    chart: {
      x: { label: "Layer", whole: true, min: 1, max: depth },
      y: Chart.axisAroundOne("Spread of the signal", [theory, ...networks].flat()),
      lines: [
        ...networks.map((spreads, index) => ({
          points: byLayer(spreads),
          colour,
          style: "faint",
          label: index === 0 && `${networks.length} real networks, one input each`,
        })),
        { points: byLayer(theory), colour, label: `${label}, in theory` },
      ],
    },
    facts: {
      "First layer": Chart.format(theory[0]),
      // A hundred layers multiply its rounding a hundredfold, so it has two more figures.
      "Factor per layer": String(Number((multiplier * factor).toPrecision(5))),
      "Last layer": Chart.format(theory.at(-1)),
    },
    summary:
      `In theory the signal ${fate} through ${depth} ReLU layers of any one width. ` +
      `At width ${data.widths[width]}, the real networks end between ${least} and ${most}.`,
  };
});
