// What the script uses of dygraphs and d3-hierarchy.

type Ticker = (low: number, high: number, pixels: number, option: (name: string) => any) => { v: number; label: string }[];
interface PlotterCall { drawingContext: CanvasRenderingContext2D; dygraph: Dygraph }

declare class Dygraph {
  static dateTicker: Ticker;
  static numericLinearTicks: Ticker;
  static Granularity: Record<"SECONDLY" | "MINUTELY" | "DAILY", number>;
  static defaultInteractionModel: { mousedown: unknown };
  constructor(element: HTMLElement, data: number[][], options: object);
  updateOptions(options: object): void;
  destroy(): void;
  getArea(): Area;
  xAxisRange(): number[];
  toPercentXCoord(value: number): number;
  toDomYCoord(value: number): number;
  toDataXCoord(pixels: number): number;
}

interface Laid {
  id: string; data: FlameNode; parent: Laid | null; depth: number; value: number; x0: number; x1: number;
  each(visit: (laid: Laid) => void): Laid;
  sort(compare: (a: Laid, b: Laid) => number): Laid;
  ancestors(): Laid[];
  descendants(): Laid[];
}

interface Stratify {
  (nodes: FlameNode[]): Laid;
  id(of: (node: FlameNode, index: number) => string): Stratify;
  parentId(of: (node: FlameNode, index: number) => string): Stratify;
}

declare const d3: { stratify(): Stratify; partition(): (root: Laid) => Laid };
