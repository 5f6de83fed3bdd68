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
const TABLE_OPTIONS = [...COLUMN_OPTIONS, 'header', 'delimiter', 'decimal', 'comments'] as const;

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
  mtx: { load: async () => (await import('./matrix-market.ts')).readMatrixMarket, options: [] },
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
};

/** Reads a graph file. Bad or ambiguous input is an `InputError` that names the file and line. */
export async function readGraph(
  source: GraphSource,
  options: ReadGraphOptions = {},
): Promise<GraphFile> {
  const name = options.name ?? nameOf(source);
  return inFile(name, () => {
    requireOneOf('format', options.format, graphFormats);
    requireOneOf('decimal', options.decimal, ['point', 'comma']);
    return withInput(source, async (input) => {
      requireText(input);
      const format = options.format ?? detectFormat(input, name);
      requireOptionsApply(format, options);
      const read = await FORMATS[format].load();
      return { format, ...(await read(input, { ...options, format })) };
    });
  });
}

function nameOf(source: GraphSource): string {
  if (typeof source === 'string') return source === '-' ? 'standard input' : source;
  return source instanceof File ? source.name : 'graph file';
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
        `--${value === false ? 'no-' : ''}${option} does not apply to the ${format} format`,
      );
    }
  }
}
