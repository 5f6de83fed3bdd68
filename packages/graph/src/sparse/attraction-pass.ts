/** The pull of a graph's springs, from a texture of positions to a texture of accelerations. */
import {
  exportTexture,
  importTexture,
  partitionPoint,
  textureShape,
  type DeviceBuffer,
  type Engine,
  type SizedTexture,
  type TextureSource,
} from '@isobit/engine';
import {
  f32,
  f32x4,
  input,
  InputError,
  kernel,
  output,
  select,
  u32,
  uniform,
  variants,
  vectorOf,
  type FloatType,
  type Value,
} from '@isobit/ir';
import { segmentedReduce } from '@isobit/primitives';
import { SparseMatrix } from './sparse-matrix.ts';
import { kernelName, termParameters, termsOf, type TermKind } from './terms.ts';

/**
 * A graph in compressed sparse rows, in the first channel of each texture. They are read at each
 * call, so they can change on the GPU, and take about 24 more bytes for each entry while the pass
 * runs. Indices may be integers, or floats up to 2^24. They are not checked: a column out of range
 * is a node at the origin.
 */
export interface CsrTextures {
  readonly nodeCount: number;
  /** The length of `columns` and `weights`. */
  readonly entryCount: number;
  /** `nodeCount + 1` places that never decrease, as integers or as floats. */
  readonly rowStarts: TextureSource;
  readonly columns: TextureSource;
  /** Absent when every edge weighs 1. */
  readonly weights?: TextureSource;
}

export interface AttractionOptions<T = GPUTexture | WebGLTexture> {
  /** The spring constant. A recorded program calls a function at each run. The default is 1. */
  readonly strength?: number | (() => number);
  /**
   * Dissuades hubs: each node's pull is divided by the sum of its edges' weights. A sum of zero
   * gives zero.
   */
  readonly normalised?: boolean;
  /** Your texture to write to. Without it a new one is made, as wide as the positions. */
  readonly out?: TextureSource<T>;
}

type Floats = DeviceBuffer<FloatType>;

/** The same, once it is in the engine's memory. Indices may still be floats. */
export interface CsrBuffers {
  readonly rowStarts: DeviceBuffer<'u32' | 'f32'>;
  readonly columns: DeviceBuffer<'u32' | 'f32'>;
  readonly weights?: DeviceBuffer<'f32'>;
}

/** For each node, the sum over its edges of `w (x_j - x_i)`, and of `w`. */
interface Sums {
  readonly pulls: Floats;
  degrees(): DeviceBuffer<'f32'>;
}

const OPTIONS = ['strength', 'normalised', 'out'];
/** Floats hold every whole number up to here. */
const MOST_FLOAT_INDEX = 0x1000000;

const roundIndices = variants(() =>
  kernel('roundIndices', { floats: input(f32), indices: output(u32) }, ({ floats }, i) => ({
    indices: floats.at(i).round().to('u32'),
  })),
);

const entryPulls = variants((...kind: TermKind) =>
  kernel(
    kernelName('entryPulls', kind),
    { rowStarts: input(u32), ...termParameters(...kind), pulls: output(kind[1]) },
    (handles, entry) => {
      const { rowStarts } = handles;
      const after = partitionPoint(u32(0), rowStarts.length, (row) => rowStarts.at(row).le(entry));
      return { pulls: termsOf(kind, handles, after.sub(1).named('row')).term(entry) };
    },
  ),
);

const accelerate = variants((type: FloatType, normalised: boolean) =>
  kernel(
    `accelerate${normalised ? 'Normalised' : ''}F${type.slice(1)}`,
    { strength: uniform(f32), pulls: input(type), degrees: input(f32), out: output(type) },
    ({ strength, pulls, degrees }, node) => {
      const degree = degrees.at(node).named('degree');
      const scale = normalised
        ? select(degree.eq(0), 0, strength.div(select(degree.eq(0), 1, degree)))
        : strength;
      const pull = pulls.at(node).mul(scale).add(0).named('pull');
      if (type !== 'f32x4') return { out: pull };
      const { x, y, z } = pull as Value<'f32x4'>;
      return { out: f32x4(x, y, z, 0) };
    },
  ),
);

function sumsOfMatrix(engine: Engine, matrix: SparseMatrix, x: Floats): Sums {
  return {
    pulls: matrix.laplacian(x),
    degrees: () => matrix.multiply(engine.allocate(f32, x.length, 1)),
  };
}

/** With no host to build shards, a segmented sum spreads the work of hubs. Its order is the same. */
function sumsOfCsr(engine: Engine, csr: CsrBuffers, x: Floats): Sums {
  const [rowStarts, columns] = [csr.rowStarts, csr.columns].map((indices) =>
    indices.type === 'u32'
      ? indices.as(u32)
      : engine.run(roundIndices(), indices.length, { floats: indices.as(f32) }).indices,
  );
  const { weights } = csr;
  const pass = entryPulls('laplacian', x.type, weights?.type ?? false);
  const args = { rowStarts, columns, x, ...(weights && { weights }) };
  const { pulls } = engine.run(pass, columns.length, args as never);
  return {
    pulls: segmentedReduce(engine, pulls, rowStarts),
    degrees: () =>
      segmentedReduce(engine, weights ?? engine.allocate(f32, columns.length, 1), rowStarts),
  };
}

/** The pass itself, between the engine's own buffers. */
export function springAccelerations(
  engine: Engine,
  graph: SparseMatrix | CsrBuffers,
  x: Floats,
  { strength = 1, normalised = false }: AttractionOptions = {},
): Floats {
  return engine.scope(() => {
    const sums =
      graph instanceof SparseMatrix ? sumsOfMatrix(engine, graph, x) : sumsOfCsr(engine, graph, x);
    const degrees = normalised ? sums.degrees() : engine.scratch(f32, 0);
    const args = { strength, pulls: sums.pulls, degrees };
    return engine.run(accelerate(x.type, normalised), x.length, args).out;
  });
}

function importIndices(
  engine: Engine,
  source: TextureSource,
  length: number,
  largest: number,
): DeviceBuffer<'u32' | 'f32'> {
  const { scalar } = textureShape(engine, source);
  if (scalar === 'f32' && largest > MOST_FLOAT_INDEX)
    throw new InputError(`floats cannot hold indices up to ${largest}: use an integer texture`);
  return importTexture(engine, source, scalar, { length }).as(scalar === 'f32' ? 'f32' : 'u32');
}

function importCsr(engine: Engine, graph: CsrTextures): CsrBuffers {
  const { nodeCount, entryCount, rowStarts, columns, weights } = graph;
  return {
    rowStarts: importIndices(engine, rowStarts, nodeCount + 1, entryCount),
    columns: importIndices(engine, columns, entryCount, nodeCount - 1),
    weights: weights && importTexture(engine, weights, f32, { length: entryCount }),
  };
}

/**
 * For each node `i`, `strength` times the sum over its edges of `w (x_j - x_i)`. Node `i` is texel
 * `i` of both textures. A fourth channel is ignored in the positions, and zero in the result. Both
 * forms of the graph give the same bits. A matrix is faster, as its shards are built once.
 */
export function attractionPass<T extends GPUTexture | WebGLTexture = GPUTexture | WebGLTexture>(
  engine: Engine,
  graph: SparseMatrix | CsrTextures,
  positions: TextureSource<T>,
  options: AttractionOptions<T> = {},
): SizedTexture<T> {
  const unknown = Object.keys(options).find((name) => !OPTIONS.includes(name));
  if (unknown)
    throw new InputError(`there is no option "${unknown}": the options are ${OPTIONS.join(', ')}`);
  const length = graph instanceof SparseMatrix ? graph.rowCount : graph?.nodeCount;
  if (![length, graph?.entryCount].every(Number.isInteger)) {
    throw new InputError(
      'the graph must be a sparseMatrix(), or { nodeCount, entryCount, rowStarts, columns } with textures',
    );
  }
  const { width, channels } = textureShape(engine, positions);
  return engine.scope(() => {
    const x = importTexture(engine, positions, vectorOf('f32', channels), { length });
    const springs = graph instanceof SparseMatrix ? graph : importCsr(engine, graph);
    const { out } = options;
    const accelerations = springAccelerations(engine, springs, x, options);
    return exportTexture(engine, accelerations, out ? { out } : { width });
  });
}
