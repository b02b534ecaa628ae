/* global html */
/* exported PHASE_WORDS, nthPaint, paintOf, fillOf, backgroundOf, themeColour, legendEntry */
/* Colours and patterns. Each colour has a contrast of 3 to 1 with both themes, and a pattern tells it
 * from its neighbours where colour cannot. */

const HUES = {
  blue: "#3f7fd6", teal: "#1f9488", green: "#5a9632", purple: "#8f6fd6", ochre: "#a8841c", red: "#dc5345",
  orange: "#d0721a", pink: "#cc5ca3", brown: "#a9744f", cyan: "#2b93b5", grey: "#7f8898",
};

/** Paths on a tile of 8 by 8. */
const PATTERNS = {
  plain: "", rising: "M-1 9L9 -1M-1 1L1 -1M7 9L9 7", falling: "M-1 -1L9 9M7 -1L9 1M-1 7L1 9", dots: "M3 4H5",
  level: "M0 3.5H8", upright: "M3.5 0V8", grid: "M0 3.5H8M3.5 0V8", crosses: "M2 2L6 6M6 2L2 6",
  waves: "M0 5L4 2L8 5", ticks: "M1.5 0V4M5.5 4V8", dashes: "M0 1.5H4M4 5.5H8",
};

/**
 * Useful work is cool, and whatever holds it up is warm. Causes, phases and stages share the table.
 * @type {Map<string, Paint>}
 */
const PAINTS = new Map([
  ["on_cpu", ["blue", "plain"]], ["gpu_wait", ["cyan", "waves"]], ["pacing", ["green", "dots"]],
  ["run_queue", ["orange", "rising"]], ["cpu_throttled", ["red", "upright"]], ["steal", ["ochre", "ticks"]],
  ["disk", ["brown", "level"]], ["page_fault", ["ochre", "grid"]], ["swap", ["brown", "crosses"]],
  ["reclaim", ["orange", "dashes"]], ["compaction", ["red", "waves"]], ["lock", ["pink", "falling"]],
  ["kernel_lock", ["pink", "grid"]], ["wait", ["purple", "ticks"]], ["sleep", ["teal", "dashes"]],
  ["stopped", ["red", "crosses"]], ["shader_compile", ["purple", "falling"]], ["compile_queue", ["pink", "level"]],
  ["pipeline_creation", ["ochre", "upright"]], ["idle", ["grey", "dots"]], ["spin", ["cyan", "upright"]],
  ["by", ["red", "falling"]],
  ["run", ["blue", "plain"]], ["draft", ["teal", "rising"]], ["commit", ["green", "dots"]],
  ["setup", ["purple", "level"]], ["join", ["ochre", "grid"]], ["pre", ["red", "falling"]],
  ["ram_adapt", ["orange", "upright"]], ["tick", ["pink", "crosses"]],
  ["queue", ["orange", "rising"]], ["prompt", ["purple", "dots"]], ["decoding", ["blue", "plain"]],
  ["frozen", ["red", "crosses"]], ["late", ["red", "rising"]], ["longest", ["grey", "level"]],
]);

/** @type {Record<string, string>} */
const PHASE_WORDS = {
  pre: "waiting for the adaptive tier", ram_adapt: "moving experts into RAM", tick: "the asynchronous step",
  setup: "preparing", run: "running the model", commit: "sampling and sending", draft: "drafting",
  join: "joining an adaptive round", other: "in no phase",
};

/** @type {(name: string) => Paint} */
const paintOf = name => PAINTS.get(name) || ["grey", "waves"];

/**
 * For things whose names we cannot know, such as zones.
 * @type {(n: number) => Paint}
 */
const nthPaint = n => paintOf(["run", "ram_adapt", "draft", "tick", "commit", "setup", "join", "other"][n % 8]);

/** @type {Map<string, HTMLCanvasElement>} */
const paintTiles = new Map();

/** @param {Paint} paint */
function tileOf([hue, pattern]) {
  const known = paintTiles.get(hue + pattern);
  if (known) return known;
  const tile = Object.assign(document.createElement("canvas"), { width: 8, height: 8 });
  const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  pen.fillStyle = HUES[hue];
  pen.fillRect(0, 0, 8, 8);
  pen.strokeStyle = "#ffffffb0";
  pen.lineWidth = pattern === "dots" ? 2 : 1;
  pen.stroke(new Path2D(PATTERNS[pattern]));
  paintTiles.set(hue + pattern, tile);
  return tile;
}

/** @type {(pen: CanvasRenderingContext2D, paint: Paint) => CanvasPattern | string} */
const fillOf = (pen, paint) => pen.createPattern(tileOf(paint), "repeat") || HUES[paint[0]];

/** @param {Paint} paint */
const backgroundOf = paint => `background: ${HUES[paint[0]]} url(${tileOf(paint).toDataURL()})`;

/** @param {string} name of a variable in page.css */
const themeColour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @type {(key: Paint | string, words: string, value?: string) => HTMLElement} */
const legendEntry = (key, words, value = "") => html("li", {},
  typeof key === "string" ? html("i", {}, key) : html("i", { class: "swatch", style: backgroundOf(key) }),
  html("span", {}, words, " ", html("b", {}, value)));
