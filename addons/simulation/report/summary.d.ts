// summary.json as the page reads it. A figure `x` may have an `x_margin` beside it.

type Figure = number | null;
type Figures = Record<string, Figure>;
type Box = [x: number, y: number, width: number, height: number];
type Point = [x: number, y: number];
type Format = (value: number) => string;

interface Shape {
  id: string;
  element: string;
  type: string;
  name: string;
  parent: string;
  host: string;
  trigger: string;
  interrupts: boolean;
  repeats: boolean;
  at?: Box;
  label?: Box;
}

interface Edge {
  id: string;
  name: string;
  from: string;
  to: string;
  at?: Point[];
  label?: Box;
}

interface Diagram {
  kind: string;
  nodes: Shape[];
  edges: Edge[];
  lanes: { name: string; at?: Box }[];
}

type ElementFigures = Figures & { name: string; type: string };

interface Model {
  key: string;
  name: string;
  version: number;
  version_tag: string;
  started: number;
  completed: number;
  cycle_time: Figures;
  elements: Record<string, ElementFigures>;
  flows: Record<string, number>;
}

type Stream = Figures & {
  kind: string;
  name: string;
  thrown: boolean;
  unmatched_because: Record<string, number>;
};

type Run = Figures & {
  label: string;
  title: string;
  parameters: string;
  seeds: number[];
  interrupted: boolean;
  start: string;
  cases: Figures;
  cycle_time: Figures;
  models: Record<string, Model>;
  resources: Record<string, Figures & { name: string; pool: string }>;
  streams: Record<string, Stream>;
  stuck: Record<
    string,
    { model: string; element: string; name: string; why: string; instances: number }
  >;
  timeline: { at: number; what: string }[];
  notes: string[];
  charts: {
    step: number;
    main: string;
    cases: Figure[];
    running: Record<string, Figure[]>;
    queues: Record<string, Figure[]>;
    utilisation: Record<string, Figure[]>;
    cycle_times: { from: number[]; to: number[]; count: number[] };
    diagrams: Record<string, Diagram>;
  };
};

type Child = Node | string | null | false | undefined | Child[];
type Attributes = Record<string, string | number>;

interface Line {
  name: string;
  values: Figure[];
  step: number;
  colour: string;
}

interface Metric {
  name: string;
  hint: string;
  of: (element: ElementFigures, model: Model) => Figure;
  format: Format;
}
