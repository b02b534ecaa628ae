/* exported Columns, sumOver */
/* The columns of the data, and how neighbours are put together where they share a few pixels. */

const GROUP_PIXELS = 4;

/** @param {number[] | undefined} flat */
function triples(flat = []) {
  return Array.from({ length: flat.length / 3 }, (_, i) => flat.slice(3 * i, 3 * i + 3));
}

/** @type {(values: number[], groups: Group[]) => number} */
const sumOver = (values, groups) => {
  let sum = 0;
  for (const { first, last } of groups) for (let i = first; i <= last; i++) sum += values[i] || 0;
  return sum;
};

class Columns {
  /**
   * @param {ColumnTable} data in which times are microseconds, and an empty array is all zeros
   * @param {string} unit
   */
  constructor(data, unit) {
    this.data = data;
    this.unit = unit;
    this.length = data.details.length;
    /** @type {{ key: string, groups: Group[] }} */
    this.latest = { key: "", groups: [] };
  }

  /** @type {(name: "start" | "end" | "sum" | "longest" | "expected", i: number) => number} */
  ms(name, i) {
    return (this.data[name][i] || 0) / 1e3;
  }

  /** @param {number} i */
  isSingle(i) {
    return this.data.count[i] === 1;
  }

  /**
   * A column's longest span.
   * @param {number} i
   * @returns {Span}
   */
  span(i) {
    const [number, req, win, parts, steps, zones] = this.data.details[i];
    const name = this.unit === "frame" ? `frame ${number}` : win < 0 ? `the prompt of request ${req}`
      : `${this.unit} ${win} of request ${req}`;
    const stretch = (/** @type {number[]} */[index, start, us]) => ({ index, start: start / 1e3, ms: us / 1e3 });
    return {
      name, number, isWindow: win >= 0, start: this.ms("start", i), end: this.ms("end", i), ms: this.ms("longest", i),
      expected: this.ms("expected", i), isLate: this.data.late[i] > 0, missed: this.data.missed[i] || 0,
      parts: triples(parts).filter(([culprit]) => culprit >= 0).map(([culprit, stack, us]) => ({ culprit, stack, ms: us / 1e3 })),
      steps: triples(steps).map(stretch).filter(({ index }) => index >= 0), zones: triples(zones).map(stretch),
    };
  }

  /** The indexes of the columns that are one span. */
  singles() {
    return this.data.details.map((_, i) => i).filter(i => this.isSingle(i));
  }

  /** @type {(range: number[], pixels: number) => Group[]} */
  groups([from, to], pixels) {
    const key = `${from} ${to} ${pixels}`, step = (to - from) / pixels * GROUP_PIXELS;
    if (key === this.latest.key) return this.latest.groups;
    /** @type {Group[]} */
    const groups = [];
    for (let i = 0; i < this.length; i++) {
      const start = this.ms("start", i), end = this.ms("end", i);
      if (end < from || start > to) continue;
      let group = groups[groups.length - 1];
      if (!group || Math.floor(start / step) !== Math.floor(group.start / step) || end - start >= step) {
        groups.push(group = { start, end, first: i, last: i, top: i, isMarked: false });
      }
      group.last = i;
      group.end = Math.max(group.end, end);
      group.isMarked = group.isMarked || this.data.late[i] > 0;
      if (this.ms("longest", i) > this.ms("longest", group.top)) group.top = i;
      if (group.top === i) group.heart = (start + end) / 2;
    }
    this.latest = { key, groups };
    return groups;
  }
}
