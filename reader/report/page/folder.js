/* global html, button, figure, counted, prose, fileName, view, setView, onView, Axis, healthOf, targetOf */
/* exported folderSections */
/* The page that lists a folder's captures. */

/** @param {Incident} incident */
function incidentCard({ file, capture, start_unix_ms, verdict, healthy, longest_ms, run }) {
  const [tone, title] = healthOf(healthy), axis = new Axis(start_unix_ms, 0, 0);
  const facts = [title, longest_ms && `longest ${figure(longest_ms)} ms`, `pid ${capture.pid}`].filter(Boolean).join(" · ");
  return html("li", { class: `card verdict incident ${tone}` },
    html("header", {}, html("h2", {}, `${axis.stamp(0).slice(0, -4)} ${axis.zone(0)} · ${targetOf(capture)}`), html("span", { class: "soft" }, facts)),
    html("p", {}, ...prose(verdict)),
    run === undefined ? html("p", { class: "soft" }, "For its charts, run ", html("code", {}, "wtrace report"), ` on ${fileName(file)}`)
      : html("a", { href: `#run=${run}` }, fileName(file)));
}

/** @type {(folder: Folder, opened: number) => Child[]} */
const folderSections = ({ path, incidents, count, notes }, opened) => {
  const targets = [...new Set(incidents.map(({ capture }) => targetOf(capture)))].sort(), list = html("ol", { class: "incidents" });
  const filters = [undefined, ...targets.keys()].map(target => {
    const of = incidents.filter(({ capture }) => target === undefined || targetOf(capture) === targets[target]);
    return { target, of, element: button(`${target === undefined ? "All" : targets[target]} (${figure(of.length)})`, () => setView({ target })) };
  });
  onView(() => {
    const chosen = filters.find(({ target }) => target === view.target) || filters[0];
    for (const filter of filters) filter.element.setAttribute("aria-pressed", String(filter === chosen));
    list.replaceChildren(...chosen.of.map(incidentCard));
  });
  const thinned = [incidents.length < count && `the list has the latest and the worst ${figure(incidents.length)}`,
    opened < count && `only the worst ${opened} have their charts here`].filter(Boolean).join(", and ");
  return [
    html("header", {}, html("h1", {}, fileName(path)), html("span", { class: "soft" }, `${counted(count, "capture")}, latest first`)),
    thinned ? html("p", { class: "soft", id: "thinned" }, `Thinned out: ${thinned}.`) : null,
    ...notes.map(note => html("p", { class: "soft" }, note)),
    html("div", { class: "buttons", role: "group", "aria-label": "Targets" }, ...filters.map(({ element }) => element)),
    list,
  ];
};
