/* global html, figure, signed, percent, card, table, tiles, verdictCard, fileName, PHASE_WORDS */
/* global culpritList, flameCard, distribution, shaderTable */
/* exported comparisonSections */
/* The page that compares two runs. */

/**
 * A bar to the left for a saving and to the right for a cost.
 * @type {(delta: number, largest: number) => HTMLElement}
 */
const swing = (delta, largest) => {
  const style = `${delta < 0 ? "right" : "left"}: 50%; width: ${50 * Math.abs(delta) / (largest || 1)}%; ` +
    `background: var(${delta < 0 ? "--good" : "--bad"})`;
  return html("div", { class: "swing" }, html("i", { style }));
};

/** @type {(rows: Change[] | undefined, ofOneUnit: boolean, words?: (name: string) => Child) => Child} */
const changeTable = (rows, ofOneUnit, words = name => name) => {
  const largest = Math.max(...(rows || []).map(row => Math.abs(row.delta || 0)));
  return table(rows, [
    ["", row => words(row.name)], ["A", row => figure(row.a)], ["B", row => figure(row.b)], ["B − A", row => signed(row.delta)],
    ofOneUnit ? ["", row => swing(row.delta || 0, largest)] : ["of A", row => percent(row.change)]]);
};

/** @type {(change: Change | undefined, what: string) => Child} */
const changeTiles = (change, what) => !change || change.delta === null ? null : tiles([
  [figure(change.a), `A, ${what}`], [figure(change.b), `B, ${what}`], [`${signed(change.delta)} (${percent(change.change)})`, "B − A"],
  ...change.ci95 ? [[change.ci95.map(signed).join(" to "), "95% interval"]] : []]);

/** @type {(diff: Diff, runs: Run[], words: (cause: string) => string) => Child[]} */
const comparisonSections = (diff, runs, words) => {
  const change = diff.ms_per_token || diff.mean_ms, unit = diff.ms_per_token ? "token" : "frame";
  const faster = change !== undefined && (change.delta || 0) < 0;
  const [tone, title] = !diff.measurable ? ["", "Comparison"] : faster ? ["good", "B is faster"] : ["bad", "B is slower"];
  return [
    html("header", {}, html("h1", {}, runs.map(run => fileName(run.summary.file)).join(" → ")), html("span", { class: "soft" }, "run A and run B")),
    verdictCard(tone, title, diff.verdict, diff.warnings),
    changeTiles(change, `ms a ${unit}`),
    changeTiles(diff.first_token_ms, "first token, ms"),
    html("div", { class: "pair" },
      card("Culprits with more time in B", `In ms a ${unit}.`, culpritList(diff.culprits.more_in_b, words)),
      card("Culprits with more time in A", `In ms a ${unit}.`, culpritList(diff.culprits.more_in_a, words))),
    flameCard(diff.flame, ["A", "B"], unit),
    html("div", { class: "pair" },
      card("By function", `On the CPU, in ms a ${unit}.`, changeTable(diff.functions.slice(0, 10), true, name => html("code", {}, name))),
      card("By cause", `In ms a ${unit}.`, changeTable(diff.causes, true, words)),
      distribution(runs.map(run => run.histogram), runs[0].why.unit),
      card("By phase", "In ms a token.", changeTable(diff.phases, true, name => PHASE_WORDS[name] || name)),
      card("Counters", "A window.", changeTable(diff.counters, false, name => name.replace(/_/g, " "))),
      card("Frames and compiles", "", changeTable(diff.measures, false)),
      card("Fence waits by finish reason", "In ms, in the slow frames.", changeTable(diff.finishes, true)),
      card("Shaders compiled in both runs", "With their cost in B.", shaderTable(diff.compiled_in_both))),
  ];
};
