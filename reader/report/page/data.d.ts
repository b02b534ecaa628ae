// The data inside the page, as far as the script reads it. The C files one folder up write it.

type Figure = number | null;

interface Capture { comm: string; unit: string | null; pid: number }
interface Bin { from: number; to: number; count: number }
interface Percentiles { p50: Figure; p99: Figure; max: Figure }
interface MovePoint { moves: number; file_reads: number; windows: number }
interface Stacked { stack: string[]; sources: (string | null)[]; where: string | null }
interface Task { pid: Figure; thread: string | null }
interface Blame extends Stacked, Task { ms: number; share: number; cause: string; text: string; chain: Task[] }
interface Place extends Stacked { ms: number; tid: number; thread: string; rival?: { name: string } }
interface Job { kind: string; hash: string | null; queue_wait_us: number; compile_us: number }

interface Slow {
  number: number; record?: Record<string, Figure>; items?: { label: string; us: number; draw: number }[];
  queued?: Job & { behind?: Job }; after_transition?: { us: number; draw: number; what: string };
  culprits: Blame[]; off_cpu: Place[]; samples: Place[];
}

interface Why {
  verdict: string; healthy: boolean | null; cause: string | null; shape: string | null; unit: string;
  caveats: string[]; culprits: Blame[]; slow: Slow[]; slow_count: number; typical_ms: Figure;
  prompt?: { count: number; mean_ms: Figure };
  beat?: { kind: string | null; ms: Figure; missed: Figure };
  zones?: { zone: string; ms: number; share: Figure }[];
  functions: { function: string; module: string; ms: number; share: Figure }[];
  hangs: (Stacked & { span: string; ms: number; open_ms: number; ended: boolean; state: string })[];
  threads: { tid: number; name: string; ms: Record<string, number> }[];
  rivals: { name: string; pid: number; whose: string; loop_ms: number; others_ms: number }[];
  fault_files: { path: string | null; major: number; ms: number; disk_bytes: number }[];
}

interface Summary {
  file: string; kind: string; notes: string[]; lost: Figure;
  capture: Capture | null;
}

interface WindowSummary extends Summary {
  windows: number; total_ms: Percentiles; decode: { tokens_per_second: Figure };
  by_T: { size: string; windows: number; ms_per_window: Figure; acceptance: Figure; ms_per_token: Figure }[];
}

interface FrameSummary extends Summary {
  frames: number; required_compile: { count: number; caller_wait_us: number };
  frame_ms: (Percentiles & { count: number; fps: Figure; low_1_percent_fps: Figure }) | null;
  finishes: { name: string; count: number; fence_wait_us: number }[];
  shaders: { hash: string | null; stage: string | null; compile_us: number; caller_wait_us: Figure }[];
}

interface Layer { name: string; values: number[] }

/** An array for each figure, with times in microseconds. An empty one is all zeros. */
interface ColumnTable {
  start: number[]; end: number[]; count: number[]; sum: number[]; late: number[]; missed: number[];
  moves: number[]; file_reads: number[]; longest: number[]; expected: number[];
  causes: Layer[]; phases: Layer[]; zones: Layer[];
  /** The last three are flat lists: of culprit, stack and length; and of culprit or zone, start and length. */
  details: [number: number, req: number, win: number, parts?: number[], steps?: number[], zones?: number[]][];
}

interface Hop { process: string; pid: number; thread: string; tid: number; state: string; words: string; call?: string }

interface Definitions {
  culprits: { text: string; chain: Hop[] }[]; stacks: { frames: number[]; place: number }[];
  frames: { text: string }[]; zones: { text: string }[];
}

/** `edges` are its arrival and the ends of its stages. The last two are indexes of requests, or -1. */
interface Served {
  id: number; prompt_tokens: Figure; tokens: number; queue_ms: Figure; ttft_ms: Figure;
  tokens_per_second: Figure; longest_gap_ms: Figure; worst_ms: number; edges: number[]; gap: number[];
  queued_behind: number; froze_behind: number;
}

interface FlameNode { name: string; parent: number; before: number; after: number; place?: string; grew?: true; blamed?: true }
interface Flame { nodes: FlameNode[]; before_count: number; after_count: number; left_out: number }

interface Run {
  summary: WindowSummary | FrameSummary; why: Why; origin_unix_ms: Figure; definitions: Definitions;
  spans: ColumnTable; prompts: ColumnTable; prompt_count: number; requests: Served[]; request_count: number;
  histogram: Bin[]; after_moves: MovePoint[]; flame: Flame;
}

interface Change { name: string; a: Figure; b: Figure; delta: Figure; change: Figure; ci95?: number[] | null }

interface Diff {
  verdict: string; measurable: boolean | null; warnings: string[]; flame: Flame;
  ms_per_token?: Change; mean_ms?: Change; first_token_ms?: Change;
  culprits: { more_in_a: Blame[]; more_in_b: Blame[] };
  causes: Change[]; functions: Change[]; phases?: Change[]; counters?: Change[];
  measures?: Change[]; finishes?: Change[]; compiled_in_both?: FrameSummary["shaders"];
}

interface Incident {
  file: string; capture: Capture; start_unix_ms: number; verdict: string; healthy: boolean | null;
  longest_ms: Figure; run?: number;
}

interface Folder { path: string; count: number; notes: string[]; incidents: Incident[] }
interface Data { version: string; cause_words: Record<string, string>; runs: Run[]; diff?: Diff; folder?: Folder }
