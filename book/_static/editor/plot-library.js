// The parts of Observable Plot that plot.js uses. The build bundles them.
export { areaY, dot, frame, line, plot, raster, rect, ruleX, ruleY } from "@observablehq/plot";
