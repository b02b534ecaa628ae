/* global html, figure, percent, bytes, colourOf, card, table, legend, withTip, tiles */
/* global stackedChart, histogram, lineChart, scatterChart */
/* exported runSections, verdictCard, shaderTable */
/* The sections about one run. */

/** @type {(tone: string, title: string, text: string, notes: string[]) => HTMLElement} */
const verdictCard = (tone, title, text, notes) =>
  html("section", { class: `card verdict ${tone}` }, html("h2", {}, title),
    html("p", { class: "text" }, ...text.split("`").map((part, i) => i % 2 ? html("em", {}, part) : part)),
    notes.length ? html("ul", {}, ...notes.map(note => html("li", {}, note))) : null);

/** @type {(causes: Cause[], width: number) => HTMLElement} */
const causeBar = (causes, width) =>
  html("div", { class: "bar" }, ...causes.map(({ cause, ms, share }) => withTip(
    html("span", { style: `width: ${100 * share * width}%; background: ${colourOf(cause)}` }),
    () => `${cause}  ${figure(ms)} ms`)));

/** @param {Cause[]} causes */
function causeLegend(causes) {
  return legend(causes.filter(({ share }) => share >= 0.0005).map(({ cause, ms, share }) =>
    [colourOf(cause), `${cause} ${percent(share)} · ${figure(ms)} ms`]));
}

/** @param {Run} run */
function headline({ summary, why }) {
  const times = "windows" in summary ? summary.total_ms : summary.frame_ms;
  const spread = times ? [[figure(times.p50), "p50, ms"], [figure(times.p99), "p99, ms"], [figure(times.max), "longest, ms"]] : [];
  const slow = [figure(why.slow_count), `slow or late ${why.unit}s`];
  if ("windows" in summary) {
    const prompt = why.prompt && why.prompt.count ? [[figure(why.prompt.mean_ms), "ms a prompt"]] : [];
    return tiles([[figure(summary.windows), "windows"], [figure(summary.decode.tokens_per_second), "tokens a second"], ...spread, slow, ...prompt]);
  }
  const all = summary.frame_ms;
  const rates = all ? [[figure(all.fps), `fps over ${figure(all.count)} frames`], [figure(all.low_1_percent_fps), "1% low, fps"]] : [];
  return tiles([...rates, ...spread, slow, [figure(summary.required_compile.count), "required compiles"]]);
}

/** @type {(chart: Chart | undefined, unit: string, by: string, key?: HTMLElement) => Child} */
const timeCard = (chart, unit, by, key) => {
  if (!chart || !chart.buckets.length) return null;
  const size = chart.buckets[0].count;
  const about = size > 1 ? `Each column is the mean of ${figure(size)} ${unit}s, with a line up to the longest of them.` : `Each column is one ${unit}.`;
  return card(`Time per ${unit}, by ${by}`, about, stackedChart(chart, unit, 220),
    key || legend(chart.layers.map(({ name }) => [colourOf(name), name])));
};

/** @param {Run} run */
function moveCards({ by_phase, moves, file_reads, after_moves }) {
  if (!by_phase || !moves || !after_moves) return [];
  const lines = [{ name: "file reads", values: file_reads || moves.map(() => 0) }, { name: "boundary moves", values: moves }];
  return [
    card("Boundary moves and file reads", "Moves are into RAM and VRAM.", lineChart(by_phase.buckets, lines),
      legend([["var(--a)", lines[0].name], ["var(--b)", lines[1].name]])),
    card("File reads that follow the moves", "A dot's area grows with its windows.", after_moves.length ? scatterChart(after_moves) : null),
  ];
}

/** @param {FrameSummary["shaders"] | undefined} shaders */
function shaderTable(shaders) {
  return table(shaders && shaders.slice(0, 8), [
    ["shader", row => html("code", {}, row.hash || "unknown")], ["stage", row => row.stage],
    ["compile ms", row => figure(row.compile_us / 1e3)], ["caller wait ms", row => figure(row.caller_wait_us && row.caller_wait_us / 1e3)]]);
}

/** @param {Run} run */
function tableCards({ summary }) {
  if ("windows" in summary) {
    return [card("By window size", "Whether drafts pay for themselves.", table(summary.by_T, [
      ["T", row => row.size], ["windows", row => figure(row.windows)], ["ms a window", row => figure(row.ms_per_window)],
      ["acceptance", row => percent(row.acceptance)], ["ms a token", row => figure(row.ms_per_token)]]))];
  }
  return [
    card("Finishes", "In the slow frames.", table(summary.finishes.slice(0, 10), [
      ["reason", row => row.name], ["count", row => figure(row.count)], ["fence wait ms", row => figure(row.fence_wait_us / 1e3)]])),
    card("Costliest shaders", "", shaderTable(summary.shaders)),
  ];
}

/** @param {Why} why */
function evidenceCards({ threads, rivals, fault_files }) {
  /** @type {(state: string) => Column<Why["threads"][0]>} */
  const stateColumn = state => [state, row => figure(row.ms[state])];
  return [
    card("Threads", "In ms, over the whole capture.", table(threads.slice(0, 8), [
      ["thread", row => `${row.name} (${row.tid})`], ...["on_cpu", "run_queue", "cpu_throttled", "disk"].map(stateColumn)])),
    card("Who had the CPU", "While the program's threads were ready to run, in ms.", table(rivals.slice(0, 6), [
      ["task", row => `${row.name} (${row.pid})`], ["whose", row => row.whose],
      ["loop waited", row => figure(row.loop_ms)], ["others waited", row => figure(row.others_ms)]])),
    card("Page faults by file", "", table(fault_files.slice(0, 6), [
      ["file", row => row.path || "anonymous memory"], ["major", row => figure(row.major)],
      ["ms", row => figure(row.ms)], ["from disk", row => bytes(row.disk_bytes)]])),
  ];
}

/** @param {Slow} slow */
function remarks({ typical_ms, record, queued, after_transition }) {
  const said = typical_ms === null ? [] : [`A typical one takes ${figure(typical_ms)} ms.`];
  if (record) said.push(Object.entries(record).filter(([, value]) => value).map(([name, value]) => `${name} ${figure(value)}`).join(" · "));
  if (queued && queued.behind) {
    said.push(`Shader ${queued.hash} waited ${figure(queued.queue_wait_us / 1e3)} ms behind ${queued.behind.kind} ` +
      `${queued.behind.hash}, and compiled in ${figure(queued.compile_us / 1e3)} ms.`);
  }
  if (after_transition) {
    said.push(`${figure(after_transition.us / 1e3)} ms followed ${after_transition.what} at draw ${after_transition.draw}.`);
  }
  return said.map(text => html("p", { class: "soft" }, text));
}

/** @type {(title: string, content: Child) => Child[]} */
const headed = (title, content) => content ? [html("h3", {}, title), content] : [];

/** @type {(slow: Slow, longest: number) => HTMLElement} */
const slowCase = (slow, longest) => {
  /** @type {Column<Place>[]} */
  const places = [["in", row => row.where || "unknown"], ["thread", row => `${row.thread} (${row.tid})`],
    ["state", row => row.rival ? `${row.state}; CPU with ${row.rival.name}` : row.state], ["ms", row => figure(row.ms)]];
  const label = slow.cause === "unexplained" && slow.phase ? slow.phase : slow.cause;
  return html("details", {},
    html("summary", {}, html("span", {}, slow.name), html("b", {}, `${figure(slow.ms)} ms`),
      causeBar(slow.causes, slow.ms / longest), html("span", { class: "soft" }, label)),
    html("div", {}, causeLegend(slow.causes), ...remarks(slow),
      ...headed("Longest events", table(slow.items, [["event", row => row.label], ["draw", row => String(row.draw)], ["ms", row => figure(row.us / 1e3)]])),
      ...headed("Off the CPU", table(slow.off_cpu, places)),
      ...headed("Sampled on the CPU", table(slow.samples, places)),
      ...headed("Stack", slow.stack.length ? html("pre", {}, slow.stack.join("\n")) : null)));
};

/**
 * A run without outliers still has its longest windows, which are divided by phase.
 * @type {(run: Run) => Slow[]}
 */
const longestWindows = ({ summary, why, by_phase }) => "windows" in summary && by_phase ? summary.slowest.map(record => {
  const causes = by_phase.layers.map(({ name }) => ({ cause: name, ms: record[name], share: record[name] / record.total }))
    .filter(({ share }) => share > 0).sort((a, b) => b.ms - a.ms);
  return {
    name: `window ${record.win} of request ${record.req}`, ms: record.total, typical_ms: why.typical_ms, record,
    cause: causes.length ? causes[0].cause : "", causes, off_cpu: [], samples: [], stack: [],
  };
}) : [];

/** @type {(summary: Summary, prefix: string) => HTMLElement} */
const runHeader = ({ file, capture, lost }, prefix) => {
  const date = capture && new Date(1000 * capture.start_unix_s).toISOString().slice(0, 16).replace("T", " ");
  const facts = capture ? `${capture.comm}, pid ${capture.pid} · ${date} UTC · ${lost} lost` : "no .ctx: the trace alone";
  return html("header", {}, html("h1", {}, prefix + file.split("/").pop()), html("span", { class: "soft" }, facts));
};

/** @type {(run: Run, prefix: string) => Child[]} */
const runSections = (run, prefix) => {
  const { summary, why } = run;
  const [tone, title] = why.healthy === null ? ["", "Verdict"] : why.healthy ? ["good", "Healthy"] : ["bad", "Slowed"];
  const byCause = timeCard(run.by_cause, why.unit, "cause", causeLegend(why.causes));
  const shown = why.slow.length < why.slow_count ? `The longest ${why.slow.length} of ${figure(why.slow_count)}. ` : "";
  const worst = why.slow.length ? why.slow : longestWindows(run);
  return [
    runHeader(summary, prefix),
    verdictCard(tone, title, why.verdict, [...why.caveats, ...summary.notes]),
    headline(run),
    byCause,
    timeCard(run.by_phase, why.unit, "phase"),
    html("div", { class: "pair" }, card("Distribution", "Both axes are logarithmic.", histogram([run.histogram], why.unit)),
      ...tableCards(run), ...moveCards(run)),
    card(`Worst ${why.unit}s`, `${why.slow.length ? shown : "None is an outlier. "}Open one for its detail.`,
      worst.length ? html("div", {}, ...worst.map(slow => slowCase(slow, worst[0].ms || 1))) : null),
    html("div", { class: "pair" }, ...evidenceCards(why)),
  ];
};
