import { abortable, pause } from '@isobit/engine';
import { inFile, Problem, quote, requireText, withInput, type Input } from '@isobit/tables';
import { detectFormat } from './detect-format.ts';
import {
  graphFormats,
  type GraphFile,
  type GraphFormat,
  type GraphSource,
  type NamedGraph,
  type ReadGraphOptions,
} from './types.ts';

type Reader = (input: Input, options: ReadGraphOptions) => Promise<NamedGraph>;

const COLUMN_OPTIONS = ['source', 'target', 'weight'] as const;
const ROW_OPTIONS = ['header', 'delimiter', 'comments'] as const;
const MATRIX_OPTIONS = [...ROW_OPTIONS, 'decimal', 'rowNames', 'twoMode'] as const;
const TABLE_OPTIONS = [...COLUMN_OPTIONS, ...MATRIX_OPTIONS] as const;

const MS_BETWEEN_PAUSES = 50;

interface Format {
  readonly load: () => Promise<Reader>;
  readonly options: readonly (keyof ReadGraphOptions)[];
}

const TABLE: Format = {
  load: async () => (await import('./table/read-table.ts')).readTable,
  options: TABLE_OPTIONS,
};

const FORMATS: Readonly<Record<GraphFormat, Format>> = {
  edgelist: TABLE,
  csv: TABLE,
  tsv: TABLE,
  mtx: {
    load: async () => (await import('./matrix-market.ts')).readMatrixMarket,
    options: ['twoMode'],
  },
  dimacs: { load: async () => (await import('./dimacs.ts')).readDimacs, options: [] },
  metis: { load: async () => (await import('./metis.ts')).readMetis, options: [] },
  gexf: { load: async () => (await import('./document/gexf.ts')).readGexf, options: ['weight'] },
  graphml: {
    load: async () => (await import('./document/graphml.ts')).readGraphml,
    options: ['weight'],
  },
  gml: { load: async () => (await import('./document/gml.ts')).readGml, options: ['weight'] },
  json: {
    load: async () => (await import('./document/json.ts')).readJson,
    options: COLUMN_OPTIONS,
  },
  matrix: {
    load: async () => (await import('./table/matrix.ts')).readMatrixFile,
    options: MATRIX_OPTIONS,
  },
  sif: { load: async () => (await import('./table/record-rows.ts')).readSif, options: ROW_OPTIONS },
  pajek: { load: async () => (await import('./pajek.ts')).readPajek, options: ['weight'] },
  dot: { load: async () => (await import('./document/dot.ts')).readDot, options: ['weight'] },
};

/** Reads a graph file. Bad or ambiguous input is an `InputError` that names the file and line. */
export async function readGraph(
  source: GraphSource,
  options: ReadGraphOptions = {},
): Promise<GraphFile> {
  const { name = nameOf(source, 'graph file'), nodes, nodeId, directed, signal } = options;
  const graph = await readFile(source, name, signal, async (input) => {
    requireOneOf('format', options.format, graphFormats);
    requireOneOf('decimal', options.decimal, ['point', 'comma']);
    if (nodeId !== undefined && nodes === undefined) throw new Problem('--node-id needs --nodes');
    const format = options.format ?? detectFormat(input, name);
    requireOptionsApply(format, options);
    const read = await FORMATS[format].load();
    return { format, ...withDirection(await read(input, options), directed) };
  });
  if (nodes === undefined) return graph;
  const { joinNodeTable } = await import('./table/node-table.ts');
  const joined = await readFile(nodes, nameOf(nodes, 'node table'), signal, (input) =>
    joinNodeTable(graph, input, nodeId),
  );
  return { ...joined, format: graph.format };
}

function readFile<T>(
  source: GraphSource,
  name: string,
  signal: AbortSignal | undefined,
  read: (input: Input) => Promise<T>,
): Promise<T> {
  async function* untilAborted(chunks: Input['chunks']): Input['chunks'] {
    let lastPause = performance.now();
    for await (const chunk of chunks) {
      signal?.throwIfAborted();
      yield chunk;
      if (performance.now() - lastPause < MS_BETWEEN_PAUSES) continue;
      await pause(signal);
      lastPause = performance.now();
    }
  }
  return abortable(signal, () =>
    inFile(name, () =>
      withInput(source, (input) => {
        requireText(input);
        return read({ ...input, chunks: untilAborted(input.chunks) });
      }),
    ),
  );
}

function withDirection(graph: NamedGraph, directed: boolean | undefined): NamedGraph {
  if (directed === undefined) return graph;
  if (directed && graph.symmetry === 'one-triangle')
    throw new Problem('--directed does not apply to a symmetric matrix');
  const edgeAttributes = graph.edgeAttributes.filter(
    ({ name, builtIn }) => !builtIn || name !== 'directed',
  );
  return { ...graph, directed, edgeAttributes };
}

function nameOf(source: GraphSource, otherwise: string): string {
  if (typeof source === 'string') return source === '-' ? 'standard input' : source;
  return source instanceof File ? source.name : otherwise;
}

function requireOneOf(option: string, value: string | undefined, allowed: readonly string[]): void {
  if (value === undefined || allowed.includes(value)) return;
  throw new Problem(
    `--${option} must be one of ${allowed.join(', ')}, not ${quote(String(value))}`,
  );
}

function requireOptionsApply(format: GraphFormat, options: ReadGraphOptions): void {
  for (const option of TABLE_OPTIONS) {
    const value = options[option];
    if (value === undefined || (option === 'weight' && value === false)) continue;
    if (!FORMATS[format].options.includes(option)) {
      throw new Problem(
        `--${value === false ? 'no-' : ''}${option.replace(/[A-Z]/, '-$&').toLowerCase()} does not apply to the ${format} format`,
      );
    }
  }
}
