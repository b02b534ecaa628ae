/* global html, figure, counted, percent, bytes, capital, card, table, stackList, plot, paintOf, fillOf, themeColour, legendEntry */
/* global framesOf */
/* exported distribution, evidenceCards, hangCard, shaderTable */
/* The figures that are of a run as a whole. */

/**
 * Of one run as bars; a second is an outline.
 * @type {(histograms: Bin[][], unit: string) => Child}
 */
const distribution = (histograms, unit) => {
  const totals = histograms.map(bins => bins.reduce((sum, { count }) => sum + count, 0));
  const items = [...new Map(histograms.flat().map(({ from, to }) => [from, to]))].sort((a, b) => a[0] - b[0]).map(([start, end]) =>
    ({ start, end, counts: histograms.map(bins => (bins.find(({ from }) => from === start) || { count: 0 }).count) }));
  const names = histograms.length > 1 ? ["A", "B"] : [`${unit}s`];
  return !items.length ? null : card("Distribution", `How many ${unit}s took how many ms. Both axes are logarithmic.`, plot({
    label: `Distribution of ${unit} lengths`, height: 180,
    scene: () => ({
      items, x: [items[0].start / 1.3, items[items.length - 1].end * 1.3], y: [0.5, 2 * Math.max(...items.flatMap(({ counts }) => counts))],
      unit: " ", isLog: true, isLogX: true,
    }),
    draw: (pen, { x, y }) => {
      Object.assign(pen, { fillStyle: fillOf(pen, paintOf("on_cpu")), strokeStyle: themeColour("ink"), lineWidth: 1 });
      for (const { start, end, counts: [a, b] } of items) {
        if (a) pen.fillRect(x(start), y(a), Math.max(x(end) - x(start) - 1, 2), y(0.5) - y(a));
        if (b) pen.strokeRect(x(start), y(b), x(end) - x(start), y(0.5) - y(b));
      }
    },
    read: item => [html("p", {}, item ? `${figure(item.start)} to ${figure(item.end)} ms` : "All lengths"), html("ul", { class: "legend short" },
      ...names.map((name, i) => legendEntry(i ? "▯" : paintOf("on_cpu"), name, figure(item ? item.counts[i] : totals[i]))))],
  }));
};

/** @param {MovePoint[]} points */
function moveScatter(points) {
  const items = points.map(point => ({ ...point, start: point.moves, end: point.moves }));
  const [moves, reads, windows] = [items.map(p => p.moves), items.map(p => p.file_reads), items.map(p => p.windows)].map(values => Math.max(...values));
  return !(moves > 0) ? null : card("File reads that follow the moves", "By the moves at a boundary. A dot's area grows with its windows.", plot({
    label: "File reads after a number of moves", height: 180,
    scene: () => ({ items, x: [-0.05 * moves, 1.05 * moves], y: [0, 1.15 * reads || 1], unit: " " }),
    draw: (pen, { x, y }) => {
      pen.fillStyle = fillOf(pen, paintOf("on_cpu"));
      for (const item of items) {
        pen.beginPath();
        pen.arc(x(item.moves), y(item.file_reads), 2 + 7 * Math.sqrt(item.windows / windows), 0, 7);
        pen.fill();
      }
    },
    read: item => [html("p", {}, item ? `After ${counted(item.moves, "move")}: ${counted(item.file_reads, "file read")}, over ${counted(item.windows, "window")}`
      : "Point at a dot for its figures.")],
  }));
}

/** @param {FrameSummary["shaders"] | undefined} shaders */
function shaderTable(shaders) {
  return table(shaders && shaders.slice(0, 8), [
    ["shader", row => html("code", {}, row.hash || "unknown")], ["stage", row => row.stage],
    ["compile ms", row => figure(row.compile_us / 1e3)], ["caller wait ms", row => figure(row.caller_wait_us && row.caller_wait_us / 1e3)]]);
}

/** @param {Run} run */
function traceCards({ summary, after_moves }) {
  if ("windows" in summary) {
    return [card("By window size", "Whether drafts pay for themselves.", table(summary.by_T, [
      ["tokens", row => row.size], ["windows", row => figure(row.windows)], ["ms a window", row => figure(row.ms_per_window)],
      ["acceptance", row => percent(row.acceptance)], ["ms a token", row => figure(row.ms_per_token)]])), moveScatter(after_moves)];
  }
  return [
    card("Finishes", "In the slow frames.", table(summary.finishes.slice(0, 10), [
      ["reason", row => row.name], ["count", row => figure(row.count)], ["fence wait ms", row => figure(row.fence_wait_us / 1e3)]])),
    card("Costliest shaders", "", shaderTable(summary.shaders)),
  ];
}

/** @param {Explored} run */
function hangCard({ why, words }) {
  const hang = why.hangs.find(({ ended }) => !ended);
  return !hang ? null : card(`${capital(hang.span)} that did not end`, `It began ${figure(hang.open_ms)} ms before the capture ended. After ${figure(hang.ms)} ms its thread was ${words(hang.state)}.`, stackList(framesOf(hang)));
}

/** @param {Run} run */
function evidenceCards(run) {
  const { threads, rivals, fault_files, functions, zones } = run.why;
  /** @type {(state: string[]) => Column<Why["threads"][0]>} */
  const stateColumn = ([state, heading]) => [heading, row => figure(row.ms[state])];
  return [
    distribution([run.histogram], run.why.unit),
    ...traceCards(run),
    card("Functions", "On the CPU, along the critical paths.", table(functions.slice(0, 8), [
      ["function", row => html("code", {}, `${row.function} (${row.module})`)], ["ms", row => figure(row.ms)], ["share", row => percent(row.share)]])),
    card("Zones", "Each without the zones inside it.", table(zones && zones.slice(0, 8), [
      ["zone", row => row.zone], ["ms", row => figure(row.ms)], ["share", row => percent(row.share)]])),
    card("Threads", "In ms, over the whole capture.", table(threads.slice(0, 8), [["thread", row => `${row.name} (${row.tid})`],
      ...[["on_cpu", "on the CPU"], ["run_queue", "ready to run"], ["cpu_throttled", "throttled"], ["disk", "disk"]].map(stateColumn)])),
    card("Who had the CPU", "While the program's threads were ready to run, in ms.", table(rivals.slice(0, 6), [
      ["task", row => `${row.name} (${row.pid})`], ["whose", row => row.whose],
      ["loop waited", row => figure(row.loop_ms)], ["others waited", row => figure(row.others_ms)]])),
    card("Page faults by file", "", table(fault_files.slice(0, 6), [
      ["file", row => row.path || "anonymous memory"], ["major", row => figure(row.major)],
      ["ms", row => figure(row.ms)], ["from disk", row => bytes(row.disk_bytes)]])),
  ];
}
