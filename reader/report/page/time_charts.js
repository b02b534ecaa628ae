/* global html, button, figure, counted, percent, headed, view, setView, onView, plot, Cursor, sumOver */
/* global PHASE_WORDS, nthPaint, paintOf, fillOf, themeColour, legendEntry */
/* exported timeCharts, timeToolbar, thinningNote, openSpan, zoomToSpan, layerSets */
/* The charts of a run's spans over time. */

const LOG_FROM_RATIO = 12;
const LEAST_SHOWN_SHARE = 0.01; // of some bar in view, for a place in the legend

/** @type {(run: Explored, span: Span, more?: View) => void} */
const zoomToSpan = ({ axis, why }, { start, end }, more) => {
  const margin = Math.max((end - start) / 2, 12 * (why.typical_ms || 0));
  axis.show(start - margin, end + margin, more);
};

/**
 * Shows a span's detail, and takes the keyboard there.
 * @type {(run: Explored, span: Span, zoom?: boolean) => void}
 */
const openSpan = (run, span, zoom) => {
  if (zoom) zoomToSpan(run, span, { span: span.start });
  else setView({ span: span.start });
  const detail = document.getElementById("span");
  if (detail) detail.focus({ preventScroll: true });
  if (detail) detail.scrollIntoView({ block: "nearest" });
};

/** @type {(run: Explored, group: Group) => void} */
const openGroup = (run, group) => {
  const { columns, axis } = run, width = group.end - group.start;
  if (columns.isSingle(group.top) && (group.isMarked || group.first === group.last)) openSpan(run, columns.span(group.top));
  else axis.show(group.start - 8 * width, group.end + 8 * width);
};

/** @type {(surface: Surface, item: Item) => number[]} */
const leftAndWidth = ({ x, area }, { start, end }) => {
  const left = Math.floor(Math.max(x(start), area.x - 9)), width = Math.ceil(Math.min(x(end), area.x + area.w + 9)) - left;
  return [left, width > 9 ? width - 2 : Math.max(width, 2)];
};

/** @type {(columns: Columns, groups: Group[]) => number} */
const meanOf = ({ data }, groups) => sumOver(data.sum, groups) / 1e3 / sumOver(data.count, groups);

/** @type {(run: Explored, group: Group) => number} */
const beatOf = ({ why, columns }, group) => (why.beat && why.beat.ms) || columns.ms("expected", group.top);

/** @type {(run: Explored, pen: CanvasRenderingContext2D, surface: Surface, groups: Group[]) => void} */
const drawLengths = (run, pen, surface, groups) => {
  const { columns } = run, { y, area } = surface, floor = area.y + area.h, beat = new Path2D();
  const [mean, longest, late] = ["on_cpu", "longest", "late"].map(name => fillOf(pen, paintOf(name)));
  const [ink, bad] = ["ink", "bad"].map(themeColour);
  let freeFrom = 0;
  pen.font = "11px sans-serif";
  for (const group of [...groups.filter(each => !each.isMarked), ...groups.filter(each => each.isMarked)]) {
    const [left, width] = leftAndWidth(surface, group), top = y(columns.ms("longest", group.top)), middle = left + width / 2;
    pen.fillStyle = group.isMarked ? late : longest;
    pen.fillRect(left, top, width, floor - top);
    pen.fillStyle = mean;
    const meanTop = y(meanOf(columns, [group]));
    if (!group.isMarked || sumOver(columns.data.count, [group]) > 1) pen.fillRect(left, meanTop, width, floor - meanTop);
    if (beatOf(run, group)) beat.addPath(new Path2D(`M${left} ${y(beatOf(run, group))}h${width}`));
    if (!group.isMarked) continue;
    pen.fillStyle = bad;
    pen.fill(new Path2D(`M${middle} ${top - 2}l-4 -7h8z`));
    const missed = sumOver(columns.data.missed, [group]);
    if (missed && middle > freeFrom) pen.fillText(figure(missed), middle + 6, top - 2);
    if (missed && middle > freeFrom) freeFrom = middle + 14 + pen.measureText(figure(missed)).width;
  }
  pen.strokeStyle = ink;
  pen.lineWidth = 1.5;
  pen.stroke(beat);
};

/** @type {(run: Explored, group: Group | undefined, groups: Group[]) => string} */
const placeOf = ({ columns, axis, why }, group, groups) => {
  const count = sumOver(columns.data.count, group ? [group] : groups);
  if (!group) return `In view: ${counted(count, why.unit)}`;
  const { name } = columns.span(group.top);
  return `${axis.clock(group.start)} · ${count === 1 ? name : `${counted(count, why.unit)}; the longest is ${name}`}`;
};

/** @type {(run: Explored, group: Group | undefined, groups: Group[]) => Node[]} */
const readLengths = (run, group, groups) => {
  const { columns, why } = run, of = group ? [group] : groups;
  const longest = of.reduce((most, each) => Math.max(most, columns.ms("longest", each.top)), 0);
  const beat = why.beat && why.beat.kind;
  const missed = beat === "display" ? "refreshes missed" : "beats missed";
  return [html("p", {}, placeOf(run, group, groups)), html("ul", { class: "legend short" },
    legendEntry(paintOf("on_cpu"), "mean", `${figure(meanOf(columns, of))} ms`),
    legendEntry(paintOf("longest"), "longest", `${figure(longest)} ms`),
    legendEntry("━", beat ? `the ${beat}'s beat` : "expected", `${figure((of[0] && beatOf(run, of[0])) || null)} ms`),
    legendEntry("▼", "late", figure(sumOver(columns.data.late, of))),
    beat ? legendEntry("#", missed, figure(sumOver(columns.data.missed, of))) : null)];
};

/** @type {(run: Explored, cursor: Cursor<Group>) => HTMLElement} */
const lengthChart = (run, cursor) => plot({
  label: `The length of each ${run.why.unit}`, height: 200, axis: run.axis, cursor,
  scene: pixels => {
    const items = run.columns.groups(run.axis.range, pixels);
    const most = Math.max(0.001, ...items.map(group => Math.max(run.columns.ms("longest", group.top), beatOf(run, group))));
    const least = Math.max(Math.min(most, ...items.map(group => meanOf(run.columns, [group]))), 0.001);
    const isLog = most / least > LOG_FROM_RATIO && most / (run.why.typical_ms || least) > LOG_FROM_RATIO;
    const first = [...items].sort((a, b) => run.columns.ms("longest", b.top) - run.columns.ms("longest", a.top))[0];
    return { items, first, x: run.axis.range, y: isLog ? [least / 2, most * (most / least) ** 0.12] : [0, 1.15 * most], unit: " ms", isLog };
  },
  draw: (pen, surface, groups) => drawLengths(run, pen, surface, groups),
  read: (group, groups) => readLengths(run, group, groups),
  open: group => openGroup(run, group),
});

/** @type {(run: Explored, data: ColumnTable) => [string, PaintedLayer[]][]} */
const layerSets = ({ words }, data) => [
  ["cause", data.causes.map(layer => ({ ...layer, words: words(layer.name), paint: paintOf(layer.name) }))],
  ["phase", data.phases.map(layer => ({ ...layer, words: PHASE_WORDS[layer.name], paint: paintOf(layer.name) }))],
  ["zone", data.zones.map((layer, i) => ({
    ...layer, words: layer.name, paint: layer.name === "in no zone" ? paintOf("other") : nthPaint(i) }))],
];

/** @type {(run: Explored, cursor: Cursor<Group>, by: string, layers: PaintedLayer[]) => HTMLElement} */
const shareChart = (run, cursor, by, layers) => plot({
  label: `The time by ${by}`, height: 130, axis: run.axis, cursor,
  scene: pixels => ({ items: run.columns.groups(run.axis.range, pixels), x: run.axis.range, y: [0, 100], unit: "%" }),
  draw: (pen, surface, groups) => {
    const fills = layers.map(({ paint }) => fillOf(pen, paint));
    for (const group of groups) {
      const [left, width] = leftAndWidth(surface, group), sums = layers.map(({ values }) => sumOver(values, [group]));
      const whole = sums.reduce((a, b) => a + b, 0) || 1;
      let below = 0;
      sums.forEach((sum, i) => {
        const bottom = surface.y(below), top = surface.y(below += 100 * sum / whole);
        pen.fillStyle = fills[i];
        pen.fillRect(left, top, width, bottom - top);
      });
    }
  },
  read: (group, groups) => {
    const of = group ? [group] : groups, count = sumOver(run.columns.data.count, of);
    const sums = layers.map(({ values }) => sumOver(values, of) / 1e3), whole = sums.reduce((a, b) => a + b, 0);
    /** @param {Layer} layer */
    const isVisible = ({ values }) => groups.some(each => sumOver(values, [each]) / 1e3 >= LEAST_SHOWN_SHARE * (each.end - each.start));
    return [html("ul", { class: "legend" }, ...layers.map(({ paint, words }, i) => !isVisible(layers[i]) ? null :
      legendEntry(paint, words, `${percent(sums[i] / whole)} · ${figure(sums[i] / count)} ms`)))];
  },
  open: group => openGroup(run, group),
});

/** @type {(run: Explored, cursor: Cursor<Group>) => HTMLElement} */
const moveChart = (run, cursor) => {
  const { moves, file_reads, count } = run.columns.data;
  /** @type {(values: number[], groups: Group[]) => number} */
  const mean = (values, groups) => sumOver(values, groups) / sumOver(count, groups);
  return plot({
    label: "Boundary moves and file reads", height: 130, axis: run.axis, cursor,
    scene: pixels => {
      const items = run.columns.groups(run.axis.range, pixels);
      return { items, x: run.axis.range, y: [0, 1.1 * Math.max(1, ...items.flatMap(group => [mean(moves, [group]), mean(file_reads, [group])]))], unit: " " };
    },
    draw: (pen, surface, groups) => {
      const reads = fillOf(pen, paintOf("disk")), ink = themeColour("ink");
      for (const group of groups) {
        const [left, width] = leftAndWidth(surface, group), top = surface.y(mean(file_reads, [group]));
        pen.fillStyle = reads;
        pen.fillRect(left, top, width, surface.y(0) - top);
        pen.fillStyle = ink;
        pen.fillRect(left, surface.y(mean(moves, [group])) - 2, width, 2);
      }
    },
    read: (group, groups) => [html("ul", { class: "legend" },
      legendEntry(paintOf("disk"), "file reads a window", figure(mean(file_reads, group ? [group] : groups))),
      legendEntry("━", "moves into RAM and VRAM", figure(mean(moves, group ? [group] : groups))))],
    open: group => openGroup(run, group),
  });
};

/** @param {Explored} run */
function timeCharts(run) {
  const { columns, why } = run;
  /** @type {Cursor<Group>} */
  const cursor = new Cursor();
  if (!columns.length) return [];
  return [
    ...headed(why.unit === "frame" ? "Frame length" : "Decode window length; a gap is a prompt or a pause", lengthChart(run, cursor)),
    ...layerSets(run, columns.data).flatMap(([by, layers]) => headed(`Time by ${by}`, layers.length ? shareChart(run, cursor, by, layers) : null)),
    ...headed("Boundary moves and file reads", columns.data.moves.length ? moveChart(run, cursor) : null),
  ];
}

/** @param {Explored} run */
function thinningNote({ columns, why, requests, request_count, prompts, prompt_count }) {
  const all = columns.data.count.reduce((a, b) => a + b, 0), singles = columns.singles().length, said = [];
  if (singles < all) {
    said.push(`Of ${counted(all, why.unit)}, ${figure(singles)} around the longest are here one by one. The others are in columns of up to ` +
      `${figure(columns.data.count.reduce((a, b) => Math.max(a, b), 0))}, each with its mean and its longest.`);
  }
  if (requests.length < request_count) said.push(`Of ${counted(request_count, "request")}, ${figure(requests.length)} are here: those that waited longest.`);
  if (prompts.details.length < prompt_count) said.push(`Of ${counted(prompt_count, "prompt span")}, the longest ${figure(prompts.details.length)} are here.`);
  return said.length ? html("p", { class: "soft", id: "thinned" }, `Thinned out: ${said.join(" ")} `,
    html("code", {}, "wtrace report --at TIME"), " shows more of another moment.") : null;
}

/**
 * Opens the late span that follows the open one, or that comes before it.
 * @type {(run: Explored, late: Span[], direction: number) => void}
 */
const stepToLate = (run, late, direction) => {
  const from = view.span === undefined ? run.axis.range[direction > 0 ? 0 : 1] - direction : view.span;
  const ordered = direction > 0 ? late : [...late].reverse();
  const span = ordered.find(({ start }) => (start - from) * direction > 0) || ordered[0];
  zoomToSpan(run, span, { span: span.start });
};

/** @param {Explored} run */
function timeToolbar(run) {
  const { axis, columns } = run, shown = html("p", { id: "range" });
  const late = columns.singles().filter(i => columns.data.late[i]).map(i => columns.span(i));
  const utc = button("UTC", () => setView({ utc: view.utc ? undefined : 1 }));
  onView(() => {
    const [from, to] = axis.range;
    shown.textContent = `${axis.hasClock ? axis.stamp(from) : axis.clock(from)} to ${axis.clock(to)} ${axis.zone(from)}`;
    utc.setAttribute("aria-pressed", String(axis.isUtc));
  });
  return html("div", { class: "toolbar" }, shown, html("div", { class: "buttons" },
    button("+", () => axis.zoom(0.4), { "aria-label": "Zoom in" }), button("−", () => axis.zoom(2.5), { "aria-label": "Zoom out" }),
    button("←", () => axis.pan(-0.4), { "aria-label": "Earlier" }), button("→", () => axis.pan(0.4), { "aria-label": "Later" }),
    button("All", () => axis.show(axis.whole[0], axis.whole[1])), axis.hasClock ? utc : null,
    ...late.length ? [button("‹ Late", () => stepToLate(run, late, -1), { "aria-label": "Late: the previous one" }),
      button("Late ›", () => stepToLate(run, late, 1), { "aria-label": "Late: the next one" })] : []));
}
