/* exported html, svg, figure, percent, bytes, colourOf, card, table, legend, withTip, tiles */
/* The page's building blocks. Strings only ever become text nodes, never markup. */
"use strict";

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child !== null) element.append(child);
  return element;
}

/** @type {(tag: string, attributes: Record<string, string>, ...children: Child[]) => HTMLElement} */
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: Child[]) => SVGElement} */
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Three significant digits down to 0.0001, and all of a larger number's.
 * @param {Figure | undefined} value
 */
function figure(value) {
  if (typeof value !== "number") return "–";
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return (Math.round(value * 1e4) / 1e4 + 0).toLocaleString("en", digits);
}

/** @param {Figure} share */
function percent(share) {
  return share === null ? "–" : `${(100 * share).toFixed(Math.abs(share) < 0.0995 ? 1 : 0)}%`;
}

/** @param {number} count */
function bytes(count) {
  const unit = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), 4);
  return `${figure(count / 1024 ** unit)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

/**
 * Useful work is blue or grey, and whatever holds it up is warm.
 * @type {Record<string, string>}
 */
const COLOURS = {
  run: "#5b8bd9", draft: "#4fb3a5", commit: "#8fc56a", setup: "#9b87d4", join: "#c7a84a",
  pre: "#e2685c", ram_adapt: "#f0a04b", tick: "#d879b4",
  on_cpu: "#5b8bd9", gpu_wait: "#7fc0d9", pacing: "#b5c9b0", run_queue: "#f0a04b",
  cpu_throttled: "#e2685c", disk: "#a9744f", page_fault: "#d9bf45", lock: "#d879b4",
  sleep: "#4fb3a5", stopped: "#6b5b73", shader_compile: "#9468d1", compile_queue: "#c4a3ee",
  pipeline_creation: "#8fc56a",
};

/** @param {string} name a phase or a cause */
function colourOf(name) {
  return COLOURS[name] || "#aab2c0";
}

/**
 * A titled card, or nothing if it has no content.
 * @type {(title: string, about: string, ...content: Child[]) => Child}
 */
const card = (title, about, ...content) => content[0] &&
  html("section", { class: "card" }, html("h2", {}, title), html("p", { class: "soft" }, about), ...content);

/**
 * @template Row
 * @param {Row[] | undefined} rows
 * @param {Column<Row>[]} columns
 */
function table(rows, columns) {
  if (!rows || !rows.length) return null;
  const head = html("tr", {}, ...columns.map(([heading]) => html("th", {}, heading)));
  const body = rows.map(row => html("tr", {}, ...columns.map(([, cell]) => html("td", {}, cell(row)))));
  return html("div", { class: "scroll" }, html("table", {}, head, ...body));
}

/** @param {string[][]} entries each a colour and its label */
function legend(entries) {
  return html("div", { class: "legend" }, ...entries.map(([colour, label]) =>
    html("span", {}, html("i", { style: `background: ${colour}` }), label)));
}

/** @param {string[][]} entries each a figure and its label */
function tiles(entries) {
  return html("section", { class: "card figures" }, ...entries.map(([value, label]) =>
    html("div", {}, html("b", {}, value), html("span", { class: "soft" }, label))));
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {() => string} text what to show while the pointer is over it
 */
function withTip(element, text) {
  const tip = /** @type {HTMLElement} */ (document.getElementById("tip"));
  element.addEventListener("pointermove", event => {
    const { clientX, clientY } = /** @type {PointerEvent} */ (event);
    tip.textContent = text();
    tip.hidden = false;
    tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight - 8)}px`;
  });
  element.addEventListener("pointerleave", () => { tip.hidden = true; });
  return element;
}
