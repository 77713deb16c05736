// biome-ignore lint/suspicious/noExplicitAny: for Plotly's objects and for JSON that the server has checked
type Loose = any;
declare const Plotly: Loose;
declare const SwaggerUIBundle: Loose;

type Pair = [number, number];
type Domain = [Pair, Pair];
type Settings = Record<string, number | boolean>;
type Tree = [string, ...Tree[]];

interface Parameter {
  name: string;
  default: number | boolean;
  meaning: string;
  range: Pair;
  scale: "linear" | "log" | "near_one";
  allowed: Pair;
  kind: "number" | "integer" | "switch";
}
interface Entry {
  name: string;
  title: string;
  formula: string;
  mathml: string[];
  idea: string;
  params: Parameter[];
}
interface Catalog {
  surfaces: (Entry & { columns: string[]; prediction: Tree | null; binary_target: boolean })[];
  optimizers: (Entry & { paper: string; libraries: string })[];
  schedules: Entry[];
  lr: Parameter;
  limits: Record<string, number>;
}
interface Style {
  colors: Record<string, string[]>;
  ground: Record<string, string[]>;
  markers: string[];
  dashes: number[][];
  levels: number;
  basins: number[][];
  scene: Record<"side" | "height" | "turn" | "tilt", number>;
}
interface Example {
  name: string;
  title: string;
  line: string;
  scenario: Scenario;
  view: Partial<View>;
}

/** What the user entered, under the keys of core/keys.js. */
type Entered = Readonly<Record<string, Loose>>;
type FormulaKind = "surface" | "rule" | "schedule";
/** A formula as a link or a file gave it. */
interface Stored {
  formula: string;
  params: Settings;
}
interface Reading {
  mathml: string[];
  params: Parameter[];
  weights: [string, string] | null;
}
/** An entered value that was refused, and what was raced in its place. */
interface Held extends Fault {
  value: Loose;
  standIn: Loose;
}
/** What a control shows and sets. With a `key`, that is a part of what is entered. */
interface Binding {
  key?: string;
  get(): Loose;
  set(value: Loose, gesture?: unknown): void;
  isTyped?(): boolean;
  problem?(): string;
}

interface Choice {
  name?: string;
  params: Settings;
}
interface OptimizerSpec extends Choice {
  rule?: string;
  lr?: number;
  label?: string;
  color?: number;
  schedule?: Choice & { formula?: string; unit: string };
  batch_size?: number;
  clip_norm?: number;
  clip_value?: number;
}
interface Scenario {
  surface: Choice & { formula?: string; domain?: Domain; data?: Record<string, number[]> };
  optimizers: OptimizerSpec[];
  start?: Pair;
  steps: number;
  noise: number;
  seed: number;
  target?: number;
  batch_size?: number;
  steps_per_epoch?: number;
}
interface View {
  mode: string;
  panel: string;
  axis: string;
  focus: number;
  window: Domain | null;
  camera: Loose;
  logHeight: boolean;
  basins: boolean;
  seeds: boolean;
  speed: number;
  step: number | null;
  quantity: string;
  mapAxes: MapAxis[] | null;
  mapField: string;
  criterion: string;
  budget: number | null;
  betas: boolean;
  leagueBetas: boolean | "first";
}
interface MapAxis {
  over: string;
  from: number;
  to: number;
  scale?: string;
}
/** These three are as in app/pictures/parts.py. */
interface Scale {
  title: string;
  range: Pair;
  log: boolean;
  ticks?: [number, string][] | null;
}
interface Described {
  x: Scale;
  y: Scale;
  marks: Loose[];
}
interface Cell {
  text: string;
  detail: string;
  badge: number;
  best: boolean;
  hover: string;
}

interface Tagged<Request, Reply> {
  request: Request;
  reply: Reply;
}
interface Run {
  index: number;
  /** Its identity, and its place in the palette. */
  id: number;
  label: string;
  x: Float64Array;
  y: Float64Array;
  loss: Float64Array;
  rate: Float64Array | null;
  default_lr: number;
  uses_rate: boolean;
  outcome: string;
  summary: string;
  message: string;
  reached_at: number | null;
  settled_at: number | null;
  batch_size: number;
  steps_per_epoch: number;
  /** The settings that the map offers, each with a range to start from. */
  sweepable: MapAxis[];
}
/** Shown from a share of the clock on. A number among its parts is a run's index. */
interface Remark {
  at: number;
  parts: (string | number)[];
}
interface Race {
  /** The request that this answers. */
  entered: Entered;
  byData: boolean;
  held: Map<string, Held>;
  /** What was raced, with its defaults filled in, and the same by key. */
  scenario: Scenario & { start: Pair };
  values: Entered;
  runs: Run[];
  remarks: Remark[];
  scales: { loss: Scale; rate: Scale };
  floor: number | null;
  /** To this surface what a loss of 1 is to a built-in one. */
  loss_unit: number;
  target: number | null;
  home: Domain;
  weights: [string, string];
  rows: number;
}
interface Landmark {
  x: number;
  y: number;
  loss: number;
  kind: string;
}
interface Picture {
  domain: Domain;
  x: number[];
  y: number[];
  resolution: number;
  /** From 0 to 1, row by row; NaN where the surface is undefined. */
  levels: Float32Array;
  relief: { base: number; scale: number; top: number };
  critical_points: Landmark[];
  weights: [string, string];
  data: Record<string, number[]> | null;
}
interface Fault {
  field: string;
  msg: string;
  span: Pair | null;
}
type Series = (number | null)[];
type Both = { x: Series; y: Series };
interface Details {
  gradient: Both;
  gradient_norm: Series;
  rate: Series;
  update: Both;
  effective_rate: Both;
  state: Record<string, Both>;
  velocity: string | null;
  lines: (Both & { name: string })[];
  curvature: { low: Series; high: Series; angle: Series };
}
interface Inspection {
  /** The race with this optimizer alone. */
  scenario: Scenario;
  id: number;
  x: number[];
  y: number[];
  details: Details;
}
interface Ensemble {
  steps: number[];
  runs: Spread[];
}
interface Spread {
  low: Series;
  median: Series;
  high: Series;
  final_x: Series;
  final_y: Series;
}
interface Control {
  element: HTMLElement;
  sync(): void;
}
