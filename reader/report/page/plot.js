/* global Dygraph, html, figure, onView, themeColour */
/* exported plot, Cursor, destroyPlots */
/* A chart. dygraphs gives it axes, a grid, zooming and panning; its owner draws the items and says
 * what they hold. The pointer and the keyboard move one cursor over the items. */

const SNAP_PIXELS = 6;
const KEYS = "The arrow keys move over it, and Enter opens. Plus and minus zoom, Shift with an arrow pans, and 0 shows all.";

/** @type {Dygraph[]} */
const graphs = [];

function destroyPlots() {
  for (const graph of graphs.splice(0)) graph.destroy();
}

/**
 * The item that is pointed at. Charts of the same items share one.
 * @template {Item} T
 */
class Cursor {
  constructor() {
    /** @type {T | undefined} */
    this.item = undefined;
    /** @type {(() => void)[]} */
    this.followers = [];
  }

  /** @param {T | undefined} item */
  moveTo(item) {
    this.item = item;
    for (const follower of this.followers) follower();
  }
}

/**
 * Ticks at powers of ten, and where there is room at 2 and 5 times those.
 * @type {Ticker}
 */
const logTicks = (low, high, pixels, option) => {
  const room = Math.max(pixels, 1) / Math.log10(high / low) / option("pixelsPerLabel"), ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power += Math.max(Math.ceil(0.6 / room), 1)) {
    for (const step of room >= 2.5 ? [1, 2, 5] : [1]) ticks.push(step * 10 ** power);
  }
  const inside = ticks.filter(v => v >= low && v <= high);
  return (inside.length ? inside : [low, high]).map(v => ({ v, label: option("axisLabelFormatter")(v) }));
};

/** @param {Axis} axis */
function clockAxis(axis) {
  /** @type {(date: Date, granularity: number) => string} */
  const axisLabelFormatter = (date, granularity) => {
    const stamp = axis.stamp(date.getTime() - axis.origin), { SECONDLY, MINUTELY, DAILY } = Dygraph.Granularity;
    return granularity >= DAILY ? stamp.slice(0, 10) : stamp.slice(11, granularity >= MINUTELY ? 16 : granularity >= SECONDLY ? 19 : 23);
  };
  return { ticker: Dygraph.dateTicker, axisLabelFormatter, pixelsPerLabel: 84, axisLabelWidth: 80 };
}

/**
 * @template {Item} T
 * @param {Plot<T>} chart
 * @param {Scene<T>} scene
 */
function optionsOf({ axis }, { x, y, unit = "", isLog = false, isLogX = false }) {
  const dateWindow = x.map(ms => ms + (axis ? axis.origin : 0));
  const format = (/** @type {number} */ value) => figure(value) + unit;
  return {
    file: dateWindow.map((at, i) => [at, y[i]]), dateWindow, valueRange: y, logscale: isLog,
    labelsUTC: Boolean(axis && axis.isUtc), gridLineColor: themeColour("line"), axisLineColor: themeColour("soft"),
    axes: {
      x: axis ? clockAxis(axis) : { logscale: isLogX, ticker: isLogX ? logTicks : Dygraph.numericLinearTicks, axisLabelFormatter: figure, pixelsPerLabel: 44, axisLabelWidth: 30 },
      y: { ticker: !unit ? () => [] : isLog ? logTicks : Dygraph.numericLinearTicks, axisLabelFormatter: format, axisLabelWidth: 52, pixelsPerLabel: 28 },
    },
  };
}

/**
 * The item under a point, or near it. One that is marked draws the pointer to itself.
 * @template {Item} T
 * @param {T[]} items
 * @param {Surface} surface
 * @param {number[]} point
 */
function itemNear(items, surface, [x, y]) {
  let best, least = SNAP_PIXELS;
  for (const item of items) {
    const across = Math.max(surface.x(item.start) - x, x - surface.x(item.end), 0);
    const down = item.row === undefined ? 0 : Math.max(surface.y(item.row) - y, y - surface.y(item.row + 1), 0);
    const distance = across + down - (item.isMarked && surface.x(item.end) - surface.x(item.start) < SNAP_PIXELS ? SNAP_PIXELS : 0);
    if (distance < least) [best, least] = [item, distance];
  }
  return best;
}

/**
 * The time that the cursor holds on to while the items change.
 * @param {Item} item
 */
const heartOf = ({ start, end, heart }) => heart === undefined ? (start + end) / 2 : heart;

/** @type {(axis: Axis, event: KeyboardEvent, item: Item | undefined) => boolean} */
const steer = (axis, { key, shiftKey }, item) => {
  const around = item && heartOf(item);
  if (key === "+" || key === "=") axis.zoom(0.5, around);
  else if (key === "-") axis.zoom(2, around);
  else if (key === "0") axis.show(axis.whole[0], axis.whole[1]);
  else if (shiftKey && (key === "ArrowLeft" || key === "ArrowRight")) axis.pan(key === "ArrowLeft" ? -0.25 : 0.25);
  else return false;
  return true;
};

/** @template {Item} T */
class Plotted {
  /** @param {Plot<T>} chart */
  constructor(chart) {
    this.chart = chart;
    this.cursor = chart.cursor || new Cursor();
    this.canvas = html("div", { style: `height: ${chart.height}px; width: 100%` });
    this.marker = html("div", { class: "marker", hidden: "" });
    this.readout = html("div", { class: "readout" });
    this.frame = html("div", { class: "plot", tabindex: "0", role: "application", "aria-label": `${chart.label}. ${KEYS}` }, this.canvas, this.marker);
    /** @type {Dygraph | undefined} */
    this.graph = undefined;
    /** @type {Scene<T>} */
    this.scene = { items: [], x: [0, 1], y: [0, 1] };
    this.isUpdating = false;
    this.cursor.followers.push(() => this.followCursor());
    this.listen();
    onView(() => this.update());
  }

  /** @param {Dygraph} graph */
  surfaceOf(graph) {
    const origin = this.chart.axis ? this.chart.axis.origin : 0;
    const area = graph.getArea();
    /** @type {Surface} */
    const surface = { x: ms => area.x + area.w * graph.toPercentXCoord(ms + origin), y: value => graph.toDomYCoord(value), area };
    return surface;
  }

  update() {
    const { chart } = this;
    this.scene = chart.scene(Math.max(this.frame.clientWidth - 60, 100));
    const { file, ...options } = optionsOf(chart, this.scene);
    this.isUpdating = true;
    if (this.graph) this.graph.updateOptions({ file, ...options });
    else graphs.push(this.graph = new Dygraph(this.canvas, file, { ...options, ...this.fixedOptions() }));
    this.isUpdating = false;
    const { item } = this.cursor, middle = item ? heartOf(item) : NaN;
    this.cursor.moveTo(this.scene.items.find(each => each === item) || this.scene.items.find(each => each.start <= middle && middle <= each.end));
  }

  fixedOptions() {
    const { axis } = this.chart;
    return {
      labels: ["x", "y"], legend: "never", highlightCircleSize: 0, axisLabelFontSize: 11, rightGap: 8,
      interactionModel: axis ? { mousedown: Dygraph.defaultInteractionModel.mousedown, willDestroyContextMyself: true } : {},
      plotter: (/** @type {PlotterCall} */ call) => this.chart.draw(call.drawingContext, this.surfaceOf(call.dygraph), this.scene.items),
      drawCallback: (/** @type {Dygraph} */ graph) => {
        if (!axis || this.isUpdating) return;
        const [from, to] = graph.xAxisRange();
        queueMicrotask(() => axis.show(from - axis.origin, to - axis.origin));
      },
    };
  }

  followCursor() {
    const { item } = this.cursor;
    this.readout.setAttribute("aria-live", document.activeElement === this.frame ? "polite" : "off");
    this.readout.replaceChildren(...this.chart.read(item, this.scene.items));
    this.marker.hidden = !item;
    if (!item || !this.graph) return;
    const { x, y, area } = this.surfaceOf(this.graph);
    const left = Math.max(x(item.start), area.x), right = Math.min(x(item.end), area.x + area.w);
    const [top, bottom] = item.row === undefined ? [area.y, area.y + area.h] : [y(item.row), y(item.row + 1)];
    this.marker.style.cssText = `left: ${left - 1}px; width: ${Math.max(right - left, 2) + 2}px; top: ${top}px; height: ${bottom - top}px`;
  }

  /** @param {MouseEvent} event */
  point(event) {
    const box = this.frame.getBoundingClientRect();
    if (this.graph) this.cursor.moveTo(itemNear(this.scene.items, this.surfaceOf(this.graph), [event.clientX - box.left, event.clientY - box.top]));
  }

  open() {
    if (this.cursor.item && this.chart.open) this.chart.open(this.cursor.item);
  }

  /**
   * At the edge of the view, a step pans.
   * @param {number} direction
   */
  step(direction) {
    const { axis } = this.chart;
    const next = () => this.scene.items[this.cursor.item ? this.scene.items.indexOf(this.cursor.item) + direction : 0];
    if (axis && !next()) axis.pan(direction / 4);
    this.cursor.moveTo(next() || this.cursor.item);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { axis } = this.chart, { items } = this.scene, { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Enter") this.open();
    else if (key === "Home" || key === "End") this.cursor.moveTo(items[key === "Home" ? 0 : items.length - 1]);
    else if (!event.shiftKey && (key === "ArrowLeft" || key === "ArrowRight")) this.step(key === "ArrowLeft" ? -1 : 1);
    else if (!axis || !steer(axis, event, this.cursor.item)) return;
    event.preventDefault();
  }

  listen() {
    const { frame, chart: { axis } } = this;
    let pressedAt = 0;
    frame.addEventListener("pointermove", event => this.point(event));
    frame.addEventListener("pointerleave", event => event.pointerType === "touch" || this.cursor.moveTo(undefined));
    frame.addEventListener("pointerdown", event => { pressedAt = event.clientX; });
    frame.addEventListener("click", event => {
      frame.focus({ preventScroll: true });
      this.point(event);
      if (Math.abs(event.clientX - pressedAt) < 3) this.open();
    });
    frame.addEventListener("keydown", event => this.press(event));
    frame.addEventListener("focus", () => this.cursor.item || this.cursor.moveTo(this.scene.first));
    frame.addEventListener("wheel", event => {
      if (!axis || !this.graph || !event.ctrlKey) return;
      event.preventDefault();
      axis.zoom(event.deltaY < 0 ? 0.8 : 1.25, this.graph.toDataXCoord(event.clientX - frame.getBoundingClientRect().left) - axis.origin);
    }, { passive: false });
  }
}

/**
 * @template {Item} T
 * @param {Plot<T>} chart
 */
function plot(chart) {
  const { frame, readout } = new Plotted(chart);
  return html("figure", {}, frame, readout);
}
