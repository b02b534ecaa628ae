// The data inside the page, as far as the script reads it. report.c writes it.

type Figure = number | null;
type Child = Node | string | null;
type Column<Row> = [string, (row: Row) => Child];

interface Cause { cause: string; ms: number; share: number }
interface Layer { name: string; values: number[] }
interface Bucket { first: number; count: number; longest: number; longest_ms: number }
interface Chart { buckets: Bucket[]; layers: Layer[] }
interface Bin { from: number; to: number; count: number }
interface Percentiles { p50: Figure; p99: Figure; max: Figure }
interface MovePoint { moves: number; file_reads: number; windows: number }

interface Place {
  ms: number; state: string; tid: number; thread: string; stack: string[]; where: string | null;
  rival?: { name: string; pid: number };
}

interface Job { kind: string; hash: string | null; queue_wait_us: number; compile_us: number }

interface Slow {
  name: string; ms: number; typical_ms: Figure; cause: string; causes: Cause[]; phase?: string;
  record?: Record<string, Figure>; items?: { label: string; us: number; draw: number }[];
  queued?: Job & { behind?: Job }; after_transition?: { us: number; draw: number; what: string };
  off_cpu: Place[]; samples: Place[]; stack: string[];
}

interface Why {
  verdict: string; healthy: boolean | null; kernel: boolean; unit: string; count: number;
  causes: Cause[]; caveats: string[]; slow: Slow[]; slow_count: number; typical_ms: Figure;
  prompt?: { count: number; mean_ms: Figure };
  threads: { tid: number; name: string; ms: Record<string, number> }[];
  rivals: { name: string; pid: number; whose: string; loop_ms: number; others_ms: number }[];
  fault_files: { path: string | null; major: number; ms: number; disk_bytes: number }[];
}

interface Summary {
  file: string; kind: string; notes: string[]; lost: Figure;
  capture: { comm: string; pid: number; kernel_release: string; start_unix_s: number } | null;
}

interface WindowSummary extends Summary {
  slowest: Record<string, number>[];
  windows: number; total_ms: Percentiles; decode: { tokens_per_second: Figure };
  by_T: { size: string; windows: number; ms_per_window: Figure; acceptance: Figure; ms_per_token: Figure }[];
}

interface FrameSummary extends Summary {
  frames: number; required_compile: { count: number; caller_wait_us: number };
  frame_ms: (Percentiles & { count: number; fps: Figure; low_1_percent_fps: Figure }) | null;
  finishes: { name: string; count: number; fence_wait_us: number }[];
  shaders: { hash: string | null; stage: string | null; compile_us: number; caller_wait_us: Figure }[];
}

interface Run {
  summary: WindowSummary | FrameSummary; why: Why; histogram: Bin[];
  by_phase?: Chart; by_cause?: Chart;
  moves?: number[] | null; file_reads?: number[] | null; after_moves?: MovePoint[];
}

interface Change { name: string; a: Figure; b: Figure; delta: Figure; change: Figure; ci95?: number[] | null }

interface Diff {
  verdict: string; measurable: boolean | null; warnings: string[];
  ms_per_token?: Change; mean_ms?: Change; causes: Change[]; phases?: Change[]; counters?: Change[];
  measures?: Change[]; finishes?: Change[]; compiled_in_both?: FrameSummary["shaders"];
}

interface Data { version: string; runs: Run[]; diff: Diff | null }
