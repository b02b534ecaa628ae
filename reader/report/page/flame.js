/* global d3, html, button, figure, signed, counted, capital, card, view, setView, onView */
/* exported flameCard */
/* A flame graph of one set of spans, marked with what grew over another. d3-hierarchy lays it out. */

const FLAME_ROW_PIXELS = 22;
const LEAST_FLAME_SHARE = 0.004;

/** @type {(nodes: FlameNode[], side: "before" | "after") => Laid[]} */
const layOut = (nodes, side) => {
  const root = d3.stratify().id((_, i) => String(i)).parentId((node, i) => i ? String(node.parent) : "")(nodes);
  root.each(laid => { laid.value = laid.data[side]; });
  return d3.partition()(root.sort((a, b) => b.value - a.value)).descendants().filter(laid => laid.value > 0);
};

/** @type {(node: FlameNode, sides: Sides) => string} */
const flameReading = (node, { names, unit, hasBoth }) => `${node.place || node.name}: ` + (!hasBoth ? `${figure(node.before || node.after)} ms a ${unit}`
  : `${figure(node.after)} ms a ${unit} in ${names[1]}, ${figure(node.before)} in ${names[0]} (${signed(node.after - node.before)})`);

/**
 * Up is the caller, down the largest callee, and sideways the next in the row.
 * @type {(shown: Laid[], at: Laid, key: string) => Laid | null | undefined}
 */
const flameNeighbour = (shown, at, key) => {
  const row = shown.filter(laid => laid.depth === at.depth);
  if (key === "ArrowUp") return at.parent;
  if (key === "ArrowDown") return shown.find(laid => laid.parent === at);
  return row[row.indexOf(at) + (key === "ArrowLeft" ? -1 : 1)];
};

/** @type {(all: Laid[], top: Laid, tell: (node: FlameNode) => void) => HTMLElement} */
const flameBoxes = (all, top, tell) => {
  const width = top.x1 - top.x0, above = top.ancestors();
  const shown = all.filter(laid => above.includes(laid) || (laid.ancestors().includes(top) && laid.x1 - laid.x0 >= LEAST_FLAME_SHARE * width));
  const boxes = shown.map(laid => {
    const { name, grew, blamed } = laid.data, [left, right] = [laid.x0, laid.x1].map(x => 100 * Math.min(Math.max((x - top.x0) / width, 0), 1));
    const box = button((grew ? "▲ " : "") + name, () => setView({ flame: laid.depth ? Number(laid.id) : undefined }), {
      class: `${grew ? "grew" : ""} ${blamed ? "blamed" : ""}`, tabindex: laid === top ? "0" : "-1",
      style: `left: ${left}%; width: ${right - left}%; top: ${laid.depth * FLAME_ROW_PIXELS}px`,
    });
    for (const type of ["focus", "pointerenter"]) box.addEventListener(type, () => tell(laid.data));
    box.addEventListener("keydown", event => {
      if (!event.key.startsWith("Arrow")) return;
      const next = flameNeighbour(shown, laid, event.key);
      event.preventDefault();
      if (next) boxes[shown.indexOf(next)].focus();
    });
    return box;
  });
  const rows = 1 + Math.max(...shown.map(({ depth }) => depth));
  return html("div", { class: "flame", role: "group", "aria-label": "Flame graph. The arrow keys move over it, and Enter zooms.", style: `height: ${rows * FLAME_ROW_PIXELS}px` }, ...boxes);
};

/** @type {(flame: Flame, names: string[], unit: string) => Child} */
const flameCard = ({ nodes, before_count, after_count, left_out }, names, unit) => {
  if (!nodes.length || !(nodes[0].before || nodes[0].after)) return null;
  const sides = { names, unit, hasBoth: nodes[0].before > 0 && nodes[0].after > 0 };
  const holder = html("div", {}), readout = html("p", { class: "readout", "aria-live": "polite" });
  const blamed = nodes.filter(node => node.blamed && node.after > node.before).sort((a, b) => (b.after - b.before) - (a.after - a.before))[0];
  const switches = [before_count, after_count].map((count, i) =>
    button(`${capital(names[i])} (${figure(count)})`, () => setView({ before: i ? undefined : 1, flame: undefined })));
  const tell = (/** @type {FlameNode} */ node) => { readout.textContent = flameReading(node, sides); };
  let drawn = "";
  onView(() => {
    const side = nodes[0].after && !(view.before && sides.hasBoth) ? "after" : "before";
    if (drawn === `${side} ${view.flame}`) return;
    drawn = `${side} ${view.flame}`;
    const all = layOut(nodes, side), top = all.find(({ id }) => id === String(view.flame)) || all[0];
    const hadFocus = holder.contains(document.activeElement);
    holder.replaceChildren(flameBoxes(all, top, tell));
    switches.forEach((each, i) => each.setAttribute("aria-pressed", String(i === (side === "after" ? 1 : 0))));
    tell(top.data);
    if (hadFocus) /** @type {HTMLElement} */ (holder.querySelector("[tabindex='0']")).focus({ preventScroll: true });
  });
  const about = `The critical paths, with callers above. Width is time.${sides.hasBoth ? ` ▲ marks what takes longer in ${names[1]}.` : ""}` +
    (left_out ? ` Thinned out: the smallest ${counted(left_out, "frame")}.` : "");
  return card(sides.hasBoth ? `Flame graph: ${names[1]} against ${names[0]}` : "Flame graph", about, html("div", {},
    blamed && sides.hasBoth ? html("p", { id: "grown" }, html("b", {}, "What grew: "), flameReading(blamed, sides)) : null,
    sides.hasBoth ? html("div", { class: "buttons" }, switches[1], switches[0]) : null, readout, holder));
};
