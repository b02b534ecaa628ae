/* global html, figure, paintOf, nthPaint, backgroundOf, legendEntry */
/* exported pathLanes, zoneLanes */
/* Lanes across one span: a thread of its critical path in each, or a depth of its zones. */

/** @type {(boxes: Box[], ms: number) => HTMLElement} */
const strip = (boxes, ms) => html("div", {
  class: "strip", role: "img",
  "aria-label": boxes.filter(box => box.end - box.start >= ms / 20).map(box => `${box.words}, ${figure(box.end - box.start)} ms`).join("; "),
}, ...boxes.map(({ start, end, words, paint }) => {
  const text = `${words} · ${figure(end - start)} ms`, share = (end - start) / ms;
  return html("div", { title: text, style: `left: ${100 * start / ms}%; width: ${100 * share}%; ${backgroundOf(paint)}` },
    share >= 0.15 ? html("span", {}, text) : null);
}));

/** @type {(lanes: HTMLElement[], boxes: Box[], ms: number) => HTMLElement} */
const lanesWithKey = (lanes, boxes, ms) => html("div", { class: "lanes" }, ...lanes,
  html("p", { class: "scale soft" }, html("span", {}, "0"), html("span", {}, `${figure(ms)} ms`)),
  html("ul", { class: "legend" }, ...[...new Map(boxes.map(box => [box.words, box.paint]))].map(([words, paint]) => legendEntry(paint, words))));

/**
 * Without steps the order in time is not known, so the parts are laid end to end.
 * @param {Span} span
 */
function stepsOf({ steps, parts }) {
  let end = 0;
  return steps.length ? steps : parts.map(({ culprit, ms }) => ({ index: culprit, start: (end += ms) - ms, ms }));
}

/** @type {(span: Span, definitions: Definitions) => Child} */
const pathLanes = (span, { culprits }) => {
  /** @type {Map<number, { hop: Hop, depth: number, boxes: Box[] }>} */
  const lanes = new Map();
  const ms = span.end - span.start || 1;
  for (const step of stepsOf(span)) {
    culprits[step.index].chain.forEach((hop, depth) => {
      const lane = lanes.get(hop.tid) || { hop, depth, boxes: [] }, last = lane.boxes[lane.boxes.length - 1];
      const words = hop.words + (hop.call ? ` (${hop.call})` : ""), end = step.start + step.ms;
      if (last && last.words === words && step.start - last.end < ms / 1000) last.end = end;
      else lane.boxes.push({ start: step.start, end, words, paint: paintOf(hop.state) });
      lanes.set(hop.tid, { ...lane, depth: lane.depth && Math.max(lane.depth, depth) });
    });
  }
  const seen = [...lanes.values()].filter(({ depth, boxes }) => !depth || boxes.reduce((sum, box) => sum + box.end - box.start, 0) >= ms / 200);
  return !seen.length ? null : lanesWithKey(seen.sort((a, b) => a.depth - b.depth).map(({ hop, depth, boxes }) => html("div", { class: "lane" },
    html("p", {}, depth ? `${"↳ ".repeat(depth)}thread ` : "The loop's thread ", html("code", {}, hop.thread), " of ",
      html("code", {}, hop.process), html("span", { class: "soft" }, ` pid ${hop.pid}, tid ${hop.tid}`)),
    strip(boxes, ms))), seen.flatMap(({ boxes }) => boxes.filter(box => box.end - box.start >= ms / 1000)), ms);
};

/** @type {(span: Span, definitions: Definitions, charted: Layer[]) => Child} */
const zoneLanes = (span, { zones }, charted) => {
  /** @type {Box[][]} */
  const lanes = [];
  const ms = span.end - span.start || 1;
  for (const zone of span.zones) {
    const words = zones[zone.index].text, known = charted.findIndex(({ name }) => name === words);
    const box = { start: zone.start, end: zone.start + zone.ms, words, paint: nthPaint(known < 0 ? 6 : known) };
    const free = lanes.find(lane => lane[lane.length - 1].end <= box.start + 0.002);
    if (free) free.push(box);
    else lanes.push([box]);
  }
  return lanes.length ? lanesWithKey(lanes.map(lane => strip(lane, ms)), lanes.flat(), ms) : null;
};
