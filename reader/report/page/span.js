/* global html, button, figure, counted, percent, capital, prose, card, table, headed, stackList, legendEntry, backgroundOf */
/* global view, setView, onView, pathLanes, zoneLanes, layerSets, openSpan, zoomToSpan */
/* exported spanPanel, worstCard, culpritList, framesOf */
/* One span in detail, and the list of the worst. */

const LISTED_SPANS = 12;

/** @param {Stacked} stacked */
const framesOf = ({ stack, sources }) => stack.map((frame, i) => sources[i] ? `${frame} at ${sources[i]}` : frame);

/** @type {(rows: { ms: string, text: Child[], frames: string[] }[]) => Child} */
const explained = rows => !rows.length ? null : html("div", { class: "culprits" }, ...rows.map(({ ms, text, frames }) => {
  const line = [html("b", {}, ms), html("span", {}, ...text)];
  return frames.length ? html("details", {}, html("summary", {}, ...line), stackList(frames)) : html("p", {}, ...line);
}));

/**
 * A wait for a CPU is laid on whoever had it, if that is known.
 * @param {Blame} blame
 */
function rivalOf({ cause, thread, pid, chain }) {
  const waiter = chain[chain.length - 1];
  return cause === "run_queue" && (waiter.thread !== thread || waiter.pid !== pid) ? `, which \`${thread}\` had` : "";
}

/**
 * Culprits as `why` and `diff` give them.
 * @type {(culprits: Blame[], words: (cause: string) => string) => Child}
 */
const culpritList = (culprits, words) => explained(culprits.filter(({ share }, i) => i < 6 && (!i || share >= 0.02)).map(blame =>
  ({ ms: `${figure(blame.ms)} ms`, text: prose(blame.text ? `${blame.text}${rivalOf(blame)}.` : capital(words(blame.cause))), frames: framesOf(blame) })));

/** @type {(span: Span, definitions: Definitions) => Child} */
const partList = ({ parts }, { culprits, stacks, frames }) => explained(parts.map(({ culprit, stack, ms }) => {
  const known = stacks[stack], rival = culprits[culprit].chain.find(({ words }) => words === "had the CPU");
  return {
    ms: `${figure(ms)} ms`, frames: known ? known.frames.map(i => frames[i].text) : [],
    text: [...prose(culprits[culprit].text + (rival ? `, which \`${rival.thread}\` had` : "")),
      ...known ? [", in ", html("code", {}, frames[known.place].text)] : [], "."],
  };
}));

/** @type {(layers: PaintedLayer[], column: number) => (PaintedLayer & { ms: number })[]} */
const layersAt = (layers, column) =>
  layers.map(layer => ({ ...layer, ms: layer.values[column] / 1e3 })).filter(({ ms }) => ms > 0).sort((a, b) => b.ms - a.ms);

/** @type {(run: Explored, span: Span) => Slow | undefined} */
const slowOf = ({ why }, span) => why.slow.find(({ number }) => number === span.number && (span.isWindow || why.unit === "frame"));

/** @param {Slow} slow */
function slowSections(slow) {
  const { record, queued, after_transition } = slow, said = [];
  if (record) said.push(Object.entries(record).filter(([, value]) => value).map(([name, value]) => `${name} ${figure(value)}`).join(" · "));
  if (queued && queued.behind) {
    said.push(`Shader ${queued.hash} waited ${figure(queued.queue_wait_us / 1e3)} ms behind ${queued.behind.kind} ` +
      `${queued.behind.hash}, and compiled in ${figure(queued.compile_us / 1e3)} ms.`);
  }
  if (after_transition) said.push(`${figure(after_transition.us / 1e3)} ms followed ${after_transition.what} at draw ${after_transition.draw}.`);
  /** @param {Place[]} places */
  const placeList = places => explained(places.map(place => ({
    ms: `${figure(place.ms)} ms`, frames: framesOf(place),
    text: ["Thread ", html("code", {}, place.thread), ` (${place.tid})`, place.where ? ` in ${place.where}` : "",
      place.rival ? `, while ${place.rival.name} had the CPU.` : "."],
  })));
  return [
    ...headed("Longest events", table(slow.items, [["event", row => row.label], ["draw", row => String(row.draw)], ["ms", row => figure(row.us / 1e3)]])),
    ...headed("Off the CPU", placeList(slow.off_cpu)),
    ...headed("Sampled on the CPU", placeList(slow.samples)),
    ...headed("From the trace", said.length ? html("div", {}, ...said.map(text => html("p", { class: "soft" }, text))) : null),
  ];
}

/** @type {(run: Explored, columns: Columns, column: number) => Child[]} */
const spanDetail = (run, columns, column) => {
  const { axis, definitions } = run, span = columns.span(column), slow = slowOf(run, span);
  const facts = [`${axis.hasClock ? axis.stamp(span.start) : axis.clock(span.start)} ${axis.zone(span.start)}`,
    span.isLate && "late", span.expected && `${figure(span.expected)} ms was expected`, span.missed && `${counted(span.missed, "beat")} missed`];
  const lanes = pathLanes(span, definitions);
  const close = () => {
    setView({ span: undefined });
    /** @type {HTMLElement} */ (document.querySelector(".plot")).focus();
  };
  return [
    html("header", {}, html("h2", {}, `${capital(span.name)}: ${figure(span.ms)} ms`),
      html("div", { class: "buttons" }, button("Zoom to it", () => zoomToSpan(run, span)), button("Close", close))),
    html("p", { class: "soft" }, facts.filter(Boolean).join(" · ")),
    ...headed(span.steps.length ? "Critical path, in order of time" : "Critical path, largest part first", lanes),
    ...slow && slow.culprits.some(({ text }) => text) ? headed(`Culprits, beyond an ordinary ${run.why.unit}`, culpritList(slow.culprits, run.words))
      : headed("Culprits", partList(span, definitions)),
    ...headed("Zones", zoneLanes(span, definitions, columns.data.zones)),
    ...layerSets(run, columns.data).slice(0, 2).flatMap(([by, layers]) => headed(`By ${by}`, !layers.length ? null :
      html("ul", { class: "legend" }, ...layersAt(layers, column).map(({ paint, words, ms }) =>
        legendEntry(paint, words, `${percent(ms / (span.end - span.start))} · ${figure(ms)} ms`))))),
    ...slow ? slowSections(slow) : [],
  ];
};

/** @param {Explored} run */
function spanPanel(run) {
  const panel = html("section", { class: "card", id: "span", tabindex: "-1", hidden: "" });
  let shown = "";
  onView(() => {
    if (shown === `${view.span} ${view.utc}`) return;
    shown = `${view.span} ${view.utc}`;
    const detail = [run.columns, run.promptColumns].flatMap(columns => {
      const column = columns.singles().find(i => columns.ms("start", i) === view.span);
      return column === undefined ? [] : [spanDetail(run, columns, column)];
    })[0];
    panel.hidden = !detail;
    panel.replaceChildren(html("div", {}, ...detail || []));
  });
  return panel;
}

/**
 * The slow spans that `why` lists; or in a run without any, the longest.
 * @param {Explored} run
 */
function worstCard(run) {
  const { why } = run;
  const all = [run.columns, run.promptColumns].flatMap(columns => columns.singles().map(column => ({ columns, column, span: columns.span(column) })));
  const slow = all.filter(({ span }) => span.isLate || slowOf(run, span));
  const rows = (slow.length ? slow : all.filter(({ columns }) => columns === run.columns || !run.columns.length))
    .sort((a, b) => b.span.ms - a.span.ms).slice(0, LISTED_SPANS).map(row => {
      const [causes, phases] = layerSets(run, row.columns.data).map(([, layers]) => layersAt(layers, row.column));
      return { ...row, layers: causes.length ? causes : phases };
    });
  const about = !slow.length ? "None is late." : rows.length < why.slow_count ? `The longest ${rows.length} of ${figure(why.slow_count)}.` : "";
  return card(`Worst ${why.unit}s`, about, table(rows, [
    [why.unit, ({ span }) => button(span.name, () => openSpan(run, span, true), { class: "link" })],
    ["began", ({ span }) => run.clockCell(span.start)], ["ms", ({ span }) => figure(span.ms)],
    ["mostly", ({ layers }) => layers.length ? layers[0].words : "–"],
    ["", ({ layers }) => html("div", { class: "bar" }, ...layers.map(({ ms, paint, words }) =>
      html("i", { title: words, style: `width: ${100 * ms / (rows[0].span.ms || 1)}%; ${backgroundOf(paint)}` })))]]));
}
