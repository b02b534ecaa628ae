/* global html, figure, card, tiles, headed, verdictCard, fileName, onView, Axis, Columns, timeCharts, timeToolbar, thinningNote */
/* global requestChart, requestCard, spanPanel, worstCard, culpritList, flameCard, evidenceCards, hangCard */
/* exported runSections, healthOf, targetOf */
/* The page of one run. */

const HOW = "Drag to zoom, Shift-drag to pan, click to open. Keys: ← → move, + − zoom, Enter opens. The address keeps the view.";

/** @type {(healthy: boolean | null) => string[]} its tone and its word */
const healthOf = healthy => healthy === null ? ["", "Not sure"] : healthy ? ["good", "Healthy"] : ["bad", "Slowed"];

/** @param {Capture} capture */
const targetOf = ({ comm, unit }) => unit ? `${comm} in ${unit}` : comm;

/** @type {(run: Run, words: (cause: string) => string) => Explored} */
const explore = (run, words) => {
  const columns = new Columns(run.spans, run.why.unit), promptColumns = new Columns(run.prompts, "prompt window");
  const times = [columns, promptColumns].flatMap(each => each.length ? [each.ms("start", 0), each.ms("end", each.length - 1)] : [])
    .concat(run.requests.flatMap(({ edges }) => edges));
  const axis = new Axis(run.origin_unix_ms, times.length ? Math.min(...times) : 0, Math.max(0, ...times));
  /** @param {number} ms */
  const clockCell = ms => {
    const cell = html("span", { class: "whole" });
    onView(() => { cell.textContent = axis.clock(ms); });
    return cell;
  };
  return { ...run, columns, promptColumns, axis, words, clockCell };
};

/** @param {Run} run */
function headline({ summary, why }) {
  const times = "windows" in summary ? summary.total_ms : summary.frame_ms;
  const spread = times ? [[figure(times.p50), "p50, ms"], [figure(times.p99), "p99, ms"], [figure(times.max), "longest, ms"]] : [];
  const slow = [figure(why.slow_count), `slow or late ${why.unit}s`];
  if ("windows" in summary) {
    const prompt = why.prompt && why.prompt.count ? [[figure(why.prompt.mean_ms), "ms a prompt"]] : [];
    return tiles([[figure(summary.windows), "windows"], [figure(summary.decode.tokens_per_second), "tokens a second"], ...spread, slow, ...prompt]);
  }
  const all = summary.frame_ms, { beat } = why, compiles = summary.required_compile.count;
  return tiles([...all ? [[figure(all.fps), `fps over ${figure(all.count)} frames`], [figure(all.low_1_percent_fps), "1% low, fps"]] : [], ...spread, slow,
    ...beat && beat.kind ? [[figure(beat.missed), beat.kind === "display" ? "missed refreshes" : "missed beats"]] : [],
    ...compiles ? [[figure(compiles), "required compiles"]] : []]);
}

/** @type {(summary: Summary, prefix: string) => HTMLElement} */
const runHeader = ({ file, capture, lost }, prefix) => html("header", {}, html("h1", {}, prefix + fileName(file)),
  html("span", { class: "soft" }, capture ? `${targetOf(capture)}, pid ${capture.pid} · ${lost} lost` : "no .ctx: the trace alone"));

/** @type {(data: Run, prefix: string, words: (cause: string) => string) => Child[]} */
const runSections = (data, prefix, words) => {
  const run = explore(data, words), { summary, why } = run, [tone, title] = healthOf(why.healthy);
  const charts = [...headed("Requests", requestChart(run)), ...timeCharts(run)];
  const about = why.shape === "steady" || why.shape === "evenly_slow" ? "Over all the time." : `What each added beyond ordinary ${why.unit}s.`;
  return [
    runHeader(summary, prefix),
    verdictCard(tone, title, why.verdict, [...why.caveats, ...summary.notes]),
    headline(run),
    card("Over time", HOW, charts.length ? timeToolbar(run) : null, ...charts, thinningNote(run)),
    spanPanel(run),
    requestCard(run),
    worstCard(run),
    hangCard(run),
    why.cause ? card("Culprits", about, culpritList(why.culprits, words)) : null,
    flameCard(run.flame, ["ordinary", "slow"].map(kind => `${kind} ${why.unit}s`), why.unit),
    html("div", { class: "pair" }, ...evidenceCards(run)),
  ];
};
