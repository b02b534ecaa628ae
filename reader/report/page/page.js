/* global html, fileName, view, readView, setView, forgetViewers, destroyPlots, runSections, comparisonSections, folderSections */
/* The page as a whole: which of its parts is shown. */

/** @type {Data} */
const pageData = JSON.parse(document.getElementsByTagName("script")[0].text);

/**
 * A thread's state has the name of its cause, but for these two.
 * @param {string} name
 */
function causeWords(name) {
  return pageData.cause_words[name === "mutex" ? "lock" : name === "gpu" ? "gpu_wait" : name] || name;
}

/** @param {Data} data */
function navigation({ runs, diff, folder }) {
  /** @type {(run: number | undefined, label: string) => HTMLElement} */
  const link = (run, label) => html("a", { href: run === undefined ? "#" : `#run=${run}`, ...run === view.run ? { "aria-current": "page" } : {} }, label);
  if (diff) return html("nav", {}, link(undefined, "Comparison"), ...runs.map((run, i) => link(i, `${"AB"[i]}: ${fileName(run.summary.file)}`)));
  return folder && view.run !== undefined ? html("nav", {}, link(undefined, "← All captures")) : null;
}

/** @param {Data} data */
function sections({ runs, diff, folder }) {
  const chosen = view.run === undefined ? -1 : view.run;
  if (runs[chosen]) return runSections(runs[chosen], diff ? `${"AB"[chosen]}: ` : "", causeWords);
  return diff ? comparisonSections(diff, runs, causeWords) : folder ? folderSections(folder, runs.length) : runSections(runs[0], "", causeWords);
}

function drawPage() {
  readView();
  forgetViewers();
  destroyPlots();
  const main = html("main", { tabindex: "-1" }, navigation(pageData), ...sections(pageData),
    html("footer", {}, `wtrace ${pageData.version} · drawn with dygraphs (MIT) and d3-hierarchy (BSD)`));
  document.getElementsByTagName("main")[0].replaceWith(main);
  document.title = `${main.getElementsByTagName("h1")[0].textContent} · wtrace`;
  setView({});
  const span = main.querySelector("#span:not([hidden])");
  if (span) span.scrollIntoView({ block: "nearest" });
  else scrollTo(0, 0);
}

addEventListener("hashchange", () => {
  drawPage();
  document.getElementsByTagName("main")[0].focus({ preventScroll: true });
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => setView({}));
drawPage();
