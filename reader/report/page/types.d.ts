// The script's own types.

type Child = Node | string | null;
type Column<Row> = [string, (row: Row) => Child];
type Paint = [keyof typeof HUES, keyof typeof PATTERNS];

/** The URL's fragment. `from`, `to` and `span` are ms from the capture's start. */
interface View {
  run?: number; from?: number; to?: number; span?: number; request?: number; utc?: number;
  flame?: number; before?: number; target?: number;
}

interface Item { start: number; end: number; heart?: number; row?: number; isMarked?: boolean }
interface Area { x: number; y: number; w: number; h: number }
interface Surface { x(value: number): number; y(value: number): number; area: Area }

/** `x` and `y` are ranges. Without a `unit` the y axis has no labels. The keyboard begins at `first`. */
interface Scene<T> { items: T[]; first?: T; x: number[]; y: number[]; unit?: string; isLog?: boolean; isLogX?: boolean }

interface Plot<T extends Item> {
  label: string; height: number; axis?: Axis; cursor?: Cursor<T>;
  scene(pixels: number): Scene<T>;
  draw(pen: CanvasRenderingContext2D, surface: Surface, items: T[]): void;
  read(item: T | undefined, items: T[]): Node[];
  open?(item: T): void;
}

/** Columns from `first` to `last`, of which `top` has the longest span. It is marked if any is late. */
interface Group extends Item { first: number; last: number; top: number }
interface RequestItem extends Item { row: number; request: Served; index: number }
interface PaintedLayer extends Layer { words: string; paint: Paint }
interface Box { start: number; end: number; words: string; paint: Paint }
interface Stretch { index: number; start: number; ms: number }
interface Sides { names: string[]; unit: string; hasBoth: boolean }

interface Span {
  name: string; number: number; isWindow: boolean; start: number; end: number; ms: number; expected: number;
  isLate: boolean; missed: number; parts: { culprit: number; stack: number; ms: number }[];
  steps: Stretch[]; zones: Stretch[];
}

interface Explored extends Run {
  columns: Columns; promptColumns: Columns; axis: Axis;
  words(cause: string): string;
  clockCell(ms: number): HTMLElement;
}
