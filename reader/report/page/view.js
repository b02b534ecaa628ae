/* exported view, onView, forgetViewers, readView, setView, Axis */
/* What is being looked at. All of it is in the URL's fragment, so a link shows the same. */

/** @type {View} */
let view = {};

/** @type {(() => void)[]} */
let viewers = [];

/** The timer that writes the fragment: browsers ration that, and a drag would run out. */
let viewWriter = 0;

/** @param {() => void} viewer is called at each change, and once when the page has been laid out */
function onView(viewer) {
  viewers.push(viewer);
}

function forgetViewers() {
  viewers = [];
}

/** Takes the numbers of the fragment, and leaves anything else. */
function readView() {
  clearTimeout(viewWriter);
  view = Object.fromEntries([...new URLSearchParams(location.hash.slice(1))]
    .map(([key, text]) => [key, parseFloat(text)]).filter(([, value]) => isFinite(Number(value))));
}

/** @param {View} changes */
function setView(changes) {
  const before = JSON.stringify(view);
  view = { ...view, ...changes };
  if (JSON.stringify(view) !== before) {
    const pairs = Object.entries(view).filter(([, value]) => value !== undefined).map(pair => pair.join("="));
    clearTimeout(viewWriter);
    viewWriter = setTimeout(() => history.replaceState(null, "", `#${pairs.join("&")}`), 60);
  }
  for (const viewer of viewers) viewer();
}

/** The time axis that a run's charts share. Its times are ms from the capture's start. */
class Axis {
  /**
   * @param {Figure} origin the Unix time of that start in ms, if it is known
   * @param {number} first
   * @param {number} last
   */
  constructor(origin, first, last) {
    this.hasClock = origin !== null;
    this.origin = origin || 0;
    this.whole = [first, Math.max(last, first + 1)];
  }

  get range() {
    const { from, to } = view;
    return from !== undefined && to !== undefined && to > from ? this.fit(from, to) : this.whole;
  }

  get isUtc() {
    return !this.hasClock || Boolean(view.utc);
  }

  /** @type {(from: number, to: number) => number[]} */
  fit(from, to) {
    const [first, last] = this.whole;
    const length = Math.min(Math.max(to - from, 1), last - first);
    const start = Math.min(Math.max((from + to - length) / 2, first), last - length);
    return [start, start + length];
  }

  /** @type {(from: number, to: number, more?: View) => void} */
  show(from, to, more = {}) {
    const isWhole = to - from >= this.whole[1] - this.whole[0] - 0.002;
    const [start, end] = this.fit(from, to).map(ms => isWhole ? undefined : Number(ms.toFixed(3)));
    setView({ from: start, to: end, ...more });
  }

  /**
   * @param {number} factor
   * @param {number} [around] the time that stays in its place
   */
  zoom(factor, around) {
    const [from, to] = this.range, middle = around === undefined ? (from + to) / 2 : around;
    this.show(middle - (middle - from) * factor, middle + (to - middle) * factor);
  }

  /** @param {number} share of the width */
  pan(share) {
    const [from, to] = this.range;
    this.show(from + share * (to - from), to + share * (to - from));
  }

  /**
   * Such as "2026-03-01 14:02:11.500".
   * @param {number} ms
   */
  stamp(ms) {
    const date = new Date(this.origin + ms);
    return new Date(date.getTime() - (this.isUtc ? 0 : 60000 * date.getTimezoneOffset())).toISOString().replace("T", " ").slice(0, -1);
  }

  /** @param {number} ms */
  clock(ms) {
    return this.stamp(ms).slice(-12);
  }

  /** @param {number} ms */
  zone(ms) {
    if (this.isUtc) return this.hasClock ? "UTC" : "into the trace";
    const minutes = -new Date(this.origin + ms).getTimezoneOffset();
    return `UTC${minutes < 0 ? "−" : "+"}${new Date(Math.abs(minutes) * 60000).toISOString().slice(11, 16)}`;
  }
}
