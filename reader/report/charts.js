/* global svg, figure, colourOf, withTip */
/* exported stackedChart, histogram, lineChart, scatterChart */
/* The charts, as SVG. */

const WIDE = 1040;
const NARROW = 490;
const MARGIN = { left: 46, right: 8, top: 24, bottom: 34 };

/**
 * Round values from `low` to `high`.
 * @type {(low: number, high: number, count: number) => number[]}
 */
const ticks = (low, high, count) => {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find(factor => factor * power >= rough) || 10);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return length > 0 && length <= count + 1 ? Array.from({ length }, (_, i) => (first + i) * step) : [low];
};

/** Axes with x from 0 to `xMax` and y from 0 to `yMax`. */
class Plot {
  /** @param {{width: number, height: number, xMax: number, yMax: number, xName: string, yName: string}} size */
  constructor(size) {
    this.size = { ...size, xMax: size.xMax || 1, yMax: size.yMax || 1 };
    this.root = svg("svg", { viewBox: `0 0 ${size.width} ${size.height}`, role: "img", "aria-label": `${size.yName} by ${size.xName}` });
    this.label(0, 10, "start", size.yName);
    this.label(size.width - MARGIN.right, size.height - 2, "end", size.xName);
  }

  /** @param {number} value */
  x(value) {
    return MARGIN.left + (this.size.width - MARGIN.left - MARGIN.right) * value / this.size.xMax;
  }

  /** @param {number} value */
  y(value) {
    const height = this.size.height - MARGIN.top - MARGIN.bottom;
    return MARGIN.top + height * (1 - Math.min(value / this.size.yMax, 1));
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {string} anchor
   * @param {string} text
   */
  label(x, y, anchor, text) {
    return this.root.appendChild(svg("text", { x, y, "text-anchor": anchor }, text));
  }

  /** @param {number[][]} marks each a place on the y axis and its value */
  yAxis(marks = ticks(0, this.size.yMax, 5).map(value => [value, value])) {
    for (const [at, value] of marks) {
      this.root.append(svg("line", { class: "rule", x1: this.x(0), x2: this.x(this.size.xMax), y1: this.y(at), y2: this.y(at) }));
      this.label(MARGIN.left - 7, this.y(at) + 4, "end", figure(value));
    }
  }

  /** @param {number[][]} marks each a place on the x axis and its value */
  xAxis(marks = ticks(0, this.size.xMax, 6).map(value => [value, value])) {
    for (const [at, value] of marks) this.label(this.x(at), this.y(0) + 16, "middle", figure(value));
  }

  /** @param {Bucket[]} buckets one to a unit of x */
  bucketAxis(buckets) {
    const last = buckets[buckets.length - 1];
    const numbers = ticks(buckets[0].first, last.first + last.count - 1, this.size.width / 110);
    this.xAxis(numbers.filter(Number.isInteger).map(number =>
      [buckets.filter(bucket => bucket.first <= number).length - 0.5, number]));
  }

  /**
   * The corners of a staircase over the values.
   * @param {number[]} values
   */
  steps(values) {
    return values.map((value, i) => `${this.x(i)},${this.y(value)} ${this.x(i + 1)},${this.y(value)}`).join(" ");
  }

  /**
   * A column that shows a text under the pointer.
   * @param {number} from
   * @param {number} to
   * @param {() => string} text
   */
  target(from, to, text) {
    const box = { x: this.x(from), width: this.x(to) - this.x(from), y: MARGIN.top, height: this.y(0) - MARGIN.top };
    this.root.append(withTip(svg("rect", { class: "target", ...box }), text));
  }
}

/** @type {(chart: Chart, i: number, unit: string) => string} */
const describeBucket = ({ buckets, layers }, i, unit) => {
  const { first, count, longest, longest_ms } = buckets[i];
  const head = count === 1 ? [`${unit} ${first}: ${figure(longest_ms)} ms`] :
    [`mean of ${figure(count)} ${unit}s from ${first}`, `longest: ${unit} ${longest}, ${figure(longest_ms)} ms`];
  const parts = layers.filter(layer => layer.values[i] > 0).map(layer => `${layer.name}  ${figure(layer.values[i])} ms`);
  return [...head, ...parts].join("\n");
};

/**
 * Marks what rises past the top, and labels the longest of them that have room.
 * @type {(plot: Plot, buckets: Bucket[]) => void}
 */
const markOverflow = (plot, buckets) => {
  const over = buckets.map((bucket, i) => ({ ms: bucket.longest_ms, x: plot.x(i + 0.5) }))
    .filter(spike => spike.ms > plot.size.yMax).sort((a, b) => b.ms - a.ms);
  const labelled = [-20];
  for (const { ms, x } of over) {
    plot.root.append(svg("path", { class: "over", d: `M${x - 3.5},${MARGIN.top}h7l-3.5,-7z` }));
    if (labelled.some(other => Math.abs(other - x) < 56)) continue;
    labelled.push(x);
    plot.label(x, MARGIN.top - 11, "middle", `${figure(ms)} ms`).classList.add("over");
  }
};

/**
 * Each bucket's mean, stacked, with a line up to its longest member.
 * @type {(chart: Chart, unit: string, height: number) => SVGElement}
 */
const stackedChart = (chart, unit, height) => {
  const { buckets, layers } = chart;
  const longest = buckets.map(bucket => bucket.longest_ms).sort((a, b) => a - b);
  const yMax = Math.min(longest[longest.length - 1] * 1.05, longest[Math.floor(0.9 * (longest.length - 1))] * 4);
  const plot = new Plot({ width: WIDE, height, xMax: buckets.length, yMax, xName: unit, yName: "ms" });
  plot.yAxis();
  plot.bucketAxis(buckets);
  let tops = buckets.map(() => 0);
  const areas = layers.map(layer => {
    tops = tops.map((top, i) => top + layer.values[i]);
    const points = `${plot.x(0)},${plot.y(0)} ${plot.steps(tops)} ${plot.x(buckets.length)},${plot.y(0)}`;
    return svg("polygon", { points, fill: colourOf(layer.name), "shape-rendering": "crispEdges" });
  });
  const spikes = buckets.map((bucket, i) => `M${plot.x(i + 0.5)},${plot.y(tops[i])}V${plot.y(bucket.longest_ms)}`);
  plot.root.append(...areas.reverse(), svg("path", { class: "spike", d: spikes.join("") }));
  markOverflow(plot, buckets);
  buckets.forEach((_, i) => plot.target(i, i + 1, () => describeBucket(chart, i, unit)));
  return plot.root;
};

/**
 * Both axes are logarithmic, so that one stall shows beside a million others.
 * @type {(runs: Bin[][], unit: string) => Child}
 */
const histogram = (runs, unit) => {
  const bins = runs.flat();
  if (!bins.length) return null;
  const low = Math.log10(Math.min(...bins.map(bin => bin.from))) - 0.05;
  const high = Math.log10(Math.max(...bins.map(bin => bin.to))) + 0.05;
  /** @param {number} count */
  const rise = count => Math.log10(count) + 0.35;
  const yMax = Math.max(...bins.map(bin => rise(bin.count)));
  const plot = new Plot({ width: NARROW, height: 200, xMax: high - low, yMax, xName: "ms", yName: `${unit}s` });
  const decades = Array.from({ length: 20 }, (_, i) => 10 ** (i - 4));
  const factors = high - low > 3 ? [1] : high - low > 0.9 ? [1, 2, 5] : [1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8];
  plot.yAxis(decades.filter(count => count >= 1 && rise(count) <= yMax).map(count => [rise(count), count]));
  plot.xAxis(decades.flatMap(decade => factors.map(factor => [Math.log10(factor * decade) - low, factor * decade]))
    .filter(([at]) => at >= 0 && at <= high - low));
  runs.forEach((run, i) => run.forEach(({ from, to, count }) => {
    const left = plot.x(Math.log10(from) - low);
    const width = Math.max((plot.x(Math.log10(to) - low) - left - 0.8) / runs.length, 1);
    const x = left + i * width;
    const style = `fill: var(${i ? "--b" : "--a"})`;
    const bar = svg("rect", { x, width, y: plot.y(rise(count)), height: plot.y(0) - plot.y(rise(count)), rx: 1, style });
    plot.root.append(withTip(bar, () => `${figure(count)} from ${figure(from)} to ${figure(to)} ms`));
  }));
  return plot.root;
};

/**
 * Two counts over the run.
 * @type {(buckets: Bucket[], lines: Layer[]) => SVGElement}
 */
const lineChart = (buckets, lines) => {
  const yMax = 1.05 * Math.max(...lines.flatMap(line => line.values));
  const plot = new Plot({ width: NARROW, height: 200, xMax: buckets.length, yMax, xName: "window", yName: "a window" });
  plot.yAxis();
  plot.bucketAxis(buckets);
  lines.forEach((line, i) => plot.root.append(svg("polyline", {
    points: plot.steps(line.values), style: `fill: none; stroke: var(${i ? "--b" : "--a"}); stroke-opacity: 0.85`,
  })));
  buckets.forEach((bucket, i) => plot.target(i, i + 1, () =>
    [`window ${bucket.first}`, ...lines.map(line => `${line.name}  ${figure(line.values[i])}`)].join("\n")));
  return plot.root;
};

/** @param {MovePoint[]} points */
function scatterChart(points) {
  const xMax = 1.08 * Math.max(...points.map(point => point.moves));
  const yMax = 1.15 * Math.max(...points.map(point => point.file_reads));
  const most = Math.max(...points.map(point => point.windows));
  const plot = new Plot({ width: NARROW, height: 200, xMax, yMax, xName: "moves at the boundary", yName: "file reads in the next window" });
  plot.yAxis();
  plot.xAxis();
  for (const { moves, file_reads, windows } of points) {
    const dot = svg("circle", { cx: plot.x(moves), cy: plot.y(file_reads), r: 2.5 + 7 * Math.sqrt(windows / most), style: "fill: var(--a); opacity: 0.7" });
    plot.root.append(withTip(dot, () => `${figure(moves)} moves, then ${figure(file_reads)} file reads\nmean of ${figure(windows)}`));
  }
  return plot.root;
}
