/* exported html, button, figure, counted, signed, percent, bytes, capital, prose, card, table, tiles */
/* exported headed, stackList, verdictCard, fileName */
/* The page's building blocks. Strings only ever become text nodes, never markup. */

/** @type {(tag: string, attributes: Record<string, string>, ...children: Child[]) => HTMLElement} */
const html = (tag, attributes, ...children) => {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children) if (child !== null) element.append(child);
  return element;
};

/** @type {(label: string, action: () => void, attributes?: Record<string, string>) => HTMLElement} */
const button = (label, action, attributes = {}) => {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
};

/**
 * Three significant digits down to 0.0001, and all of a larger number's.
 * @param {Figure | undefined} value
 */
function figure(value) {
  if (typeof value !== "number" || !isFinite(value)) return "–";
  const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
  return (Math.round(value * 1e4) / 1e4 + 0).toLocaleString("en", digits);
}

/** @type {(count: number, noun: string, plural?: string) => string} */
const counted = (count, noun, plural = `${noun}s`) => `${figure(count)} ${count === 1 ? noun : plural}`;

/** @param {Figure} value */
function signed(value) {
  return (value !== null && value > 0 ? "+" : "") + figure(value);
}

/** @param {Figure} share */
function percent(share) {
  return share === null || !isFinite(share) ? "–" : `${(100 * share).toFixed(Math.abs(share) < 0.0995 ? 1 : 0)}%`;
}

/** @param {number} count */
function bytes(count) {
  const unit = Math.min(Math.floor(Math.log2(Math.max(count, 1)) / 10), 4);
  return `${figure(count / 1024 ** unit)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}

/** @param {string} text */
const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} path */
const fileName = path => path.split("/").filter(Boolean).pop() || path;

/**
 * A sentence of the reader's, which has names between backquotes.
 * @param {string} text
 */
const prose = text => text.split("`").map((part, i) => i % 2 ? html("code", {}, part) : part);

/**
 * A titled card, or nothing if it has no content.
 * @type {(title: string, about: string, ...content: Child[]) => Child}
 */
const card = (title, about, ...content) => content[0] &&
  html("section", { class: "card" }, html("h2", {}, title), about ? html("p", { class: "soft" }, about) : null, ...content);

/** @type {(title: string, content: Child) => Child[]} */
const headed = (title, content) => content ? [html("h3", {}, title), content] : [];

/** @type {(tone: string, title: string, text: string, notes: string[]) => HTMLElement} */
const verdictCard = (tone, title, text, notes) =>
  html("section", { class: `card verdict ${tone}` }, html("h2", {}, title), html("p", { class: "text" }, ...prose(text)),
    notes.length ? html("ul", {}, ...notes.map(note => html("li", {}, ...prose(note)))) : null);

/**
 * On a narrow screen each cell carries its heading.
 * @template Row
 * @param {Row[] | undefined} rows
 * @param {Column<Row>[]} columns
 */
function table(rows, columns) {
  if (!rows || !rows.length) return null;
  const head = html("tr", {}, ...columns.map(([heading]) => html("th", { scope: "col" }, heading)));
  const body = rows.map(row => html("tr", {}, ...columns.map(([heading, cell]) => html("td", { "data-heading": heading }, cell(row)))));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
}

/** @param {string[][]} entries each a figure and its label */
function tiles(entries) {
  return html("section", { class: "card figures" }, ...entries.map(([value, label]) =>
    html("div", {}, html("b", {}, value), html("span", { class: "soft" }, label))));
}

/** @param {string[]} frames innermost first */
function stackList(frames) {
  return frames.length ? html("ol", { class: "stack" }, ...frames.map(frame => html("li", {}, frame))) : null;
}
