// Activation and gain → the variance map, its cobweb and its fixed points.
"use strict";

{
  const LAYERS = 30;
  // A staircase that runs away is followed until it is this many times above or below its start.
  const REACH = 20;
  // Fixed points are sought between these powers of ten. Nearer 0 or ∞, some maps lie closer
  // to the diagonal than the table can tell.
  const SEARCH = [-3, 3];

  /** Return q → E[f(z)²], by a cubic through the table's logarithms, and straight past its ends. */
  const interpolate = (data, table) => (variance) => {
    if (variance === 0 || variance === Infinity) return variance;
    const position = (Math.log10(variance) - data.logVariances[0]) * data.stepsPerDecade;
    const index = Math.max(1, Math.min(table.length - 3, Math.floor(position)));
    const [a, b, c, d] = table.slice(index - 1, index + 3);
    const t = position - index;
    if (t < 0 || t > 1) return 10 ** (b + t * (c - b));
    const bend = ((t * (t - 1)) / 6) * ((2 - t) * (a - 2 * b + c) + (1 + t) * (b - 2 * c + d));
    return 10 ** (b + t * (c - b) + bend);
  };

  /** Bisect wherever the map crosses the diagonal. It attracts if it comes from above. */
  const fixedPoints = (map) => {
    const rises = (power) => map(10 ** power) > 10 ** power;
    const found = [];
    for (let step = 50 * SEARCH[0]; step < 50 * SEARCH[1]; step++) {
      let [low, high] = [step / 50, (step + 1) / 50];
      const attracts = rises(low);
      if (attracts === rises(high)) continue;
      while (high - low > 1e-9) {
        const middle = (low + high) / 2;
        if (rises(middle) === attracts) low = middle;
        else high = middle;
      }
      found.push({ at: 10 ** low, attracts });
    }
    return found;
  };

  /** A logarithmic axis from one round number to another, which holds all these values. */
  const axisFor = (values) => {
    const rounds = (digits) => Array.from({ length: 9 }, (_, at) => digits.map((digit) => digit * 10 ** (at - 4))).flat();
    const fine = [1, 1.5, 2, 3, 5, 7];
    const min = rounds(fine).findLast((round) => round * 1.05 < Math.min(...values));
    const max = rounds(fine).find((round) => round / 1.05 > Math.max(...values));
    const within = (digits) => rounds(digits).filter((round) => round >= min && round <= max);
    const ticks = [fine, [1, 3]].map(within).find((marks) => marks.length <= 6) ?? within([1]);
    return { log: true, min, max, ticks: ticks.map((tick) => [tick, Chart.format(tick)]) };
  };

  const describe = (point) => `${Chart.format(point.at)} (${point.attracts ? "attracts" : "repels"})`;
  const formatVariance = (q) => (q > 1e30 ? "over 10³⁰" : q < 1e-30 ? "under 10⁻³⁰" : Chart.format(q));

  const button = document.querySelector("#explorer-variance-map button");
  const explorer = new Explorer("variance-map", (data, { activation, gain, start }) => {
    const { logMoments, sigmaStar } = data.activations[activation];
    const moment = interpolate(data, logMoments);
    const map = (variance) => gain ** 2 * moment(variance);
    const isDiagonal = [0.01, 1, 100].every((variance) => Math.abs(map(variance) / variance - 1) < 1e-5);
    const fixed = isDiagonal ? [] : fixedPoints(map);
    const variances = [start];
    while (variances.length < LAYERS) variances.push(map(variances.at(-1)));
    const cobweb = variances.slice(1).flatMap((next, index) => [[variances[index], next], [next, next]]);
    // Near the diagonal the steps are small, so the chart closes in on them and the fixed points.
    const followed = variances.map((q) => Math.min(start * REACH, Math.max(start / REACH, q)));
    const axis = axisFor([...followed, ...fixed.map(({ at }) => at)]);
    const grid = Array.from({ length: 121 }, (_, step) => axis.min * (axis.max / axis.min) ** (step / 120));
    const nearChart = (q) => Math.min(100 * axis.max, Math.max(axis.min / 100, q));
    const last = formatVariance(variances.at(-1));
    button.disabled = sigmaStar === null;

    return {
      chart: {
        x: { label: "Variance q in one layer (log scale)", ...axis },
        y: { label: "Variance in the next", ...axis },
        lines: [
          {
            points: grid.map((variance) => [variance, map(variance)]),
            colour: "var(--pst-color-primary)",
            label: "Variance map",
          },
          { points: [axis.min, axis.max].map((q) => [q, q]), style: "guide", label: "No change" },
          {
            points: [[start, start], ...cobweb.map((point) => point.map(nearChart))],
            colour: "var(--site-cobweb)",
            style: "thin",
            label: "Layer after layer",
          },
        ],
        dots: [
          { point: [start, start], colour: "var(--site-cobweb)" },
          ...fixed.map(({ at, attracts }) => ({ point: [at, at], hollow: !attracts })),
        ],
      },
      facts: {
        "Fixed point above 0": isDiagonal ? "every q" : fixed.map(describe).join(", ") || "none",
        [`Variance in layer ${LAYERS}`]: last,
        "σ*": sigmaStar?.toFixed(4) ?? "out of reach",
      },
      summary:
        `From a variance of ${start}, layer 2 has ${formatVariance(variances[1])} and layer ${LAYERS} has ${last}. ` +
        "The variance rises where the map is above the diagonal, and falls where it is below.",
    };
  });

  button.addEventListener("click", () => {
    explorer.set("gain", explorer.data.activations[explorer.controls.activation.value].sigmaStar);
  });
}
