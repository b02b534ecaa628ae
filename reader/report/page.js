/* global html, figure, percent, card, table, legend, tiles, histogram */
/* global runSections, verdictCard, shaderTable */
/* The comparison of two runs, and the page as a whole. */

/** @param {Figure} value */
function signed(value) {
  return (value !== null && value > 0 ? "+" : "") + figure(value);
}

/**
 * A bar to the left for a saving and to the right for a cost.
 * @type {(delta: number, largest: number) => HTMLElement}
 */
const swing = (delta, largest) => {
  const style = `${delta < 0 ? "right" : "left"}: 50%; width: ${50 * Math.abs(delta) / (largest || 1)}%; ` +
    `background: var(${delta < 0 ? "--good" : "--bad"})`;
  return html("div", { class: "swing" }, html("i", { style }));
};

/** @type {(rows: Change[] | undefined, ofOneUnit: boolean) => Child} */
const changeTable = (rows, ofOneUnit) => {
  const largest = Math.max(...(rows || []).map(row => Math.abs(row.delta || 0)));
  return table(rows, [
    ["", row => row.name], ["A", row => figure(row.a)], ["B", row => figure(row.b)], ["B − A", row => signed(row.delta)],
    ofOneUnit ? ["", row => swing(row.delta || 0, largest)] : ["of A", row => percent(row.change)]]);
};

/** @type {(change: Change | undefined, unit: string) => Child} */
const changeTiles = (change, unit) => {
  if (!change || change.delta === null) return null;
  const interval = change.ci95 ? change.ci95.map(signed).join(" to ") : "–";
  return tiles([[figure(change.a), `A, ms a ${unit}`], [figure(change.b), `B, ms a ${unit}`],
    [`${signed(change.delta)} (${percent(change.change)})`, "B − A"], [interval, "95% interval"]]);
};

/** @type {(diff: Diff, runs: Run[]) => Child[]} */
const diffSections = (diff, runs) => {
  const change = diff.ms_per_token || diff.mean_ms;
  const unit = diff.ms_per_token ? "token" : "frame";
  const faster = change !== undefined && (change.delta || 0) < 0;
  const [tone, title] = !diff.measurable ? ["", "Comparison"] : faster ? ["good", "B is faster"] : ["bad", "B is slower"];
  const [a, b] = runs.map(run => run.summary.file.split("/").pop());
  return [
    html("header", {}, html("h1", {}, `${a} → ${b}`), html("span", { class: "soft" }, "run A and run B")),
    verdictCard(tone, title, diff.verdict, diff.warnings),
    changeTiles(change, unit),
    html("div", { class: "pair" },
      card("Both distributions", "Both axes are logarithmic.", histogram(runs.map(run => run.histogram), runs[0].why.unit),
        legend([["var(--a)", `A: ${a}`], ["var(--b)", `B: ${b}`]])),
      card("By phase", "In ms a token.", changeTable(diff.phases, true)),
      card("By cause", `In ms a ${unit}.`, changeTable(diff.causes, true)),
      card("Counters", "A window.", changeTable(diff.counters, false)),
      card("Frames and compiles", "", changeTable(diff.measures, false)),
      card("Fence waits by finish reason", "In ms, in the slow frames.", changeTable(diff.finishes, true)),
      card("Shaders compiled in both runs", "With their cost in B.", shaderTable(diff.compiled_in_both))),
  ];
};

/** @param {Data} data */
function drawPage({ runs, diff, version }) {
  const sections = [
    ...(diff ? diffSections(diff, runs) : []),
    ...runs.flatMap((run, i) => runSections(run, diff ? `${"AB"[i]}: ` : "")),
    html("footer", {}, `wtrace ${version}`),
  ];
  document.title = `${runs.map(run => run.summary.file.split("/").pop()).join(" → ")} · wtrace`;
  document.getElementsByTagName("main")[0].replaceWith(html("main", {}, ...sections));
}

drawPage(JSON.parse(document.getElementsByTagName("script")[0].text));
