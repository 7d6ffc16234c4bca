// Activation and depth → χ, the growth of an error, and the verdict.
"use strict";

new Explorer("stability", (data, { activation, depth }) => {
  const { chi, maxDepth, verdicts } = data.activations[activation];
  const verdict = verdicts[depth - 1];
  const growth = chi ** depth;
  const times = Chart.format(growth);
  const span = Math.max(depth, 10);
  const colour = "var(--site-accent)";
  const line = { points: [[0, 1], [depth, growth]], colour, label: "χ to the power of the depth" };
  const guide = { points: [0, span].map((at) => [at, data.toleratedGrowth]), style: "guide", label: "Tenfold" };
  const feasible = verdict !== "infeasible";
  const summaries = {
    infeasible: "No gain gives a mean square of 1, so this χ is taken at a substitute point and gives no growth to draw. The network may still train.",
    contractive: `Each layer shrinks an error in the variance. At depth ${depth} it is ${times} times its first size.`,
    marginal: "Each layer passes an error in the variance on, neither grown nor shrunk.",
    expansive: `Each layer enlarges an error in the variance. At depth ${depth} it is ${times} times its first size, still within tenfold.`,
    unstable: `At depth ${depth} an error in the variance is ${times} times its first size, which is past tenfold.`,
  };
  return {
    chart: {
      x: { label: "Depth", whole: true, min: 0, max: span },
      y: Chart.axisAroundOne("Growth of a small error", [feasible ? growth : 1]),
      lines: feasible ? [line, guide] : [guide],
      dots: feasible ? [{ point: [depth, growth], colour }] : [],
    },
    facts: { χ: chi.toFixed(3), Growth: feasible ? times : "–", Verdict: verdict, "Safe depth": maxDepth ?? "–" },
    summary: summaries[verdict],
  };
});
