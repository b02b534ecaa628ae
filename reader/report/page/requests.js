/* global html, button, figure, counted, card, table, view, onView, plot, paintOf, fillOf, themeColour, legendEntry */
/* global openSpan */
/* exported requestChart, requestCard */
/* A server's requests: on the time axis, and as a list. */

const STAGES = [["queue", "in the queue"], ["prompt", "prompt"], ["decoding", "decoding"]];
const LISTED_REQUESTS = 10;

/**
 * Each on the first row where it overlaps no other.
 * @param {Served[]} requests in order of arrival
 * @returns {RequestItem[]}
 */
function inRows(requests) {
  /** @type {number[]} */
  const freeFrom = [];
  return requests.map((request, index) => {
    const [start, , , end] = request.edges, free = freeFrom.findIndex(time => time <= start);
    const row = free < 0 ? freeFrom.length : free;
    freeFrom[row] = end;
    return { start, end, row, request, index };
  });
}

/** @type {(requests: Served[], request: Served) => string} */
const waitedBehind = (requests, { queued_behind, froze_behind }) => [
  queued_behind < 0 ? "" : `queued behind request ${requests[queued_behind].id}`,
  froze_behind < 0 ? "" : `froze behind the prompt of request ${requests[froze_behind].id}`].filter(Boolean).join("; ");

/** @type {(run: Explored, index: number) => void} */
const openRequest = ({ axis, requests }, index) => {
  const [start, , , end] = requests[index].edges;
  axis.show(start - (end - start) / 8, end + (end - start) / 8, { request: index });
};

/** @type {(pen: CanvasRenderingContext2D, surface: Surface, item: RequestItem) => void} */
const drawRequest = (pen, { x, y, area }, { request, row, start, end, index }) => {
  const pitch = y(row + 1) - y(row), top = y(row) + pitch * 0.14, height = pitch * 0.72;
  /** @type {(name: string, from: number, to: number) => void} */
  const bar = (name, from, to) => {
    const left = Math.max(x(from), 0);
    pen.fillStyle = fillOf(pen, paintOf(name));
    if (to > from && x(to) > 0) pen.fillRect(left, top, Math.max(Math.min(x(to), 2 * area.w) - left, 1), height);
  };
  STAGES.forEach(([name], i) => bar(name, request.edges[i], request.edges[i + 1]));
  if (request.froze_behind >= 0) bar("frozen", request.gap[0], request.gap[1]);
  const label = String(request.id), left = Math.max(x(start), area.x) + 2, width = pen.measureText(label).width + 6;
  if (index === view.request) pen.strokeRect(x(start), top, x(end) - x(start), height);
  if (height < 13 || left + width + 2 > x(end)) return;
  pen.fillStyle = themeColour("card");
  pen.fillRect(left, top + height / 2 - 6, width, 12);
  pen.fillStyle = themeColour("ink");
  pen.fillText(label, left + 3, top + height / 2 + 4);
};

/** @type {(pen: CanvasRenderingContext2D, surface: Surface, time: number, from: Item | undefined, to: Item) => void} */
const drawWaitArrow = (pen, { x, y }, time, from, to) => {
  if (!from) return;
  const tail = y((from.row || 0) + 0.5), tip = y((to.row || 0) + 0.5), back = tip > tail ? -7 : 7;
  pen.fillStyle = themeColour("ink");
  pen.stroke(new Path2D(`M${x(time)} ${tail}V${tip + back}`));
  pen.fill(new Path2D(`M${x(time)} ${tip}l-4 ${back}h8z`));
};

/** @type {(run: Explored, item: RequestItem | undefined, items: RequestItem[]) => Node[]} */
const readRequest = ({ axis, requests }, item, items) => {
  const request = item && item.request;
  const said = !request ? [`In view: ${counted(items.length, "request")}`] : [axis.clock(request.edges[0]), `request ${request.id}`,
    `first token after ${figure(request.ttft_ms)} ms`, counted(request.tokens, "token"), waitedBehind(requests, request)];
  const ms = (/** @type {number[]} */[from, to]) => `${figure(to - from)} ms`;
  return [html("p", {}, said.filter(Boolean).join(" · ")), html("ul", { class: "legend short" },
    ...STAGES.map(([name, words], i) => legendEntry(paintOf(name), words, request && ms(request.edges.slice(i)))),
    legendEntry(paintOf("frozen"), "behind a prompt", request && request.froze_behind >= 0 ? ms(request.gap) : ""),
    legendEntry("↓", "to the one that waited"))];
};

/** @param {Explored} run */
function requestChart(run) {
  const all = inRows(run.requests), rows = Math.max(...all.map(({ row }) => row + 1));
  return !all.length ? null : plot({
    label: "Requests", height: Math.min(26 * rows, 320) + 24, axis: run.axis,
    scene: () => {
      const [from, to] = run.axis.range;
      return { items: all.filter(({ start, end }) => end >= from && start <= to), x: [from, to], y: [rows, 0] };
    },
    draw: (pen, surface, items) => {
      Object.assign(pen, { font: "11px sans-serif", strokeStyle: themeColour("ink"), lineWidth: 2 });
      for (const item of items) drawRequest(pen, surface, item);
      for (const item of items) {
        drawWaitArrow(pen, surface, item.request.edges[1], all[item.request.queued_behind], item);
        drawWaitArrow(pen, surface, (item.request.gap[0] + item.request.gap[1]) / 2, all[item.request.froze_behind], item);
      }
    },
    read: (item, items) => readRequest(run, item, items),
    open: item => openRequest(run, item.index),
  });
}

/**
 * The longest prompts that were read while a request was served, its own or another's.
 * @type {(run: Explored, request: Served | undefined) => Child}
 */
const promptsDuring = (run, request) => {
  if (!request) return null;
  const spans = run.promptColumns.singles().map(i => run.promptColumns.span(i))
    .filter(({ start, end }) => end > request.edges[0] && start < request.edges[3]).sort((a, b) => b.ms - a.ms);
  return !spans.length ? null : html("div", { class: "buttons" }, `Prompts during request ${request.id}:`,
    ...spans.slice(0, 6).map(span => button(`${span.name}, ${figure(span.ms)} ms`, () => openSpan(run, span))));
};

/** @param {Explored} run */
function requestCard(run) {
  const { requests } = run, prompts = html("div", {});
  const worst = requests.map((request, index) => ({ ...request, index })).sort((a, b) => b.worst_ms - a.worst_ms).slice(0, LISTED_REQUESTS);
  onView(() => prompts.replaceChildren(promptsDuring(run, requests[view.request === undefined ? -1 : view.request]) || ""));
  return card("Requests that waited longest", "For their first token, or between two. Times are in ms.", table(worst, [
    ["request", row => button(`request ${row.id}`, () => openRequest(run, row.index), { class: "link" })],
    ["arrived", row => run.clockCell(row.edges[0])], ["prompt tokens", row => figure(row.prompt_tokens)],
    ["queue", row => figure(row.queue_ms)], ["first token", row => figure(row.ttft_ms)],
    ["tokens a second", row => figure(row.tokens_per_second)], ["longest gap", row => figure(row.longest_gap_ms)],
    ["waited", row => waitedBehind(requests, row) || "–"]]), prompts);
}
