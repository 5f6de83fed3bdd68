/** glTF's `KHR_gaussian_splatting`. */
import { inPlyAxes, placed, withOneOffset, type Placement } from '../edit/place.ts';
import { joined } from '../edit/rewrite.ts';
import { logitOf, naturalLog } from '../maths/elementary.ts';
import {
  apply,
  IDENTITY,
  product,
  storeMatrix,
  transposed,
  type Matrix,
} from '../maths/rotation.ts';
import type { ByteSource, Folder } from '../platform/types.ts';
import { openGltfContainer, type Accessor, type Gltf } from './gltf-accessors.ts';
import { listIn, type Json } from './json.ts';
import {
  coefficientsOf,
  fileError,
  isTriple,
  ORIGIN,
  packedLayout,
  tripleOf,
  type ShDegree,
  type SplatFile,
  type Triple,
} from './splat-file.ts';

const EXTENSION = 'KHR_gaussian_splatting';
/** glTF's axes are left, up and front. */
const TO_PLY_AXES = [-1, 0, 0, 0, -1, 0, 0, 0, 1];

interface Frame {
  readonly linear: Matrix;
  readonly shift: Triple;
}

async function openPrimitive(name: string, gltf: Gltf, primitive: Json): Promise<SplatFile> {
  const { attributes, extensions, indices } = primitive;
  const compression = Object.keys(extensions[EXTENSION].extensions ?? {}).find((key) =>
    /compression/i.test(key),
  );
  if (compression) throw fileError({ name }, `${compression} is not supported`);
  if (indices !== undefined) throw fileError({ name }, 'indexed splats are not supported');
  const harmonic = (degree: number, k: number): string =>
    `${EXTENSION}:SH_DEGREE_${degree}_COEF_${k}`;
  const shDegree = ([3, 2, 1].find((degree) => attributes?.[harmonic(degree, 0)] !== undefined) ??
    0) as ShDegree;
  const layout = packedLayout(shDegree);
  const { stride, position, colour, sh, opacity, scale, rotation } = layout;
  const three = (first: number, step = 1): number[] => [first, first + step, first + 2 * step];
  const wanted: [string, number[]][] = [
    ['POSITION', three(position)],
    [harmonic(0, 0), three(colour)],
    [`${EXTENSION}:OPACITY`, [opacity]],
    [`${EXTENSION}:SCALE`, three(scale)],
    [`${EXTENSION}:ROTATION`, [...three(rotation + 1), rotation]],
  ];
  for (let degree = 1, j = 0; degree <= shDegree; degree++) {
    for (let k = 0; k <= 2 * degree; k++)
      wanted.push([harmonic(degree, k), three(sh + j++, coefficientsOf(shDegree))]);
  }
  const accessors: Accessor[] = [];
  for (const [key, columns] of wanted) {
    accessors.push(await gltf.accessor(attributes?.[key], key, columns.length));
    if (accessors.at(-1)!.count !== accessors[0].count)
      throw fileError({ name }, `expected ${key} to have as many elements as POSITION`);
  }
  const [{ count }] = accessors;

  async function* chunks(size: number): AsyncGenerator<Float32Array> {
    const buffer = new Float32Array(Math.min(size, count) * stride);
    for (let first = 0; first < count; first += size) {
      const rows = buffer.subarray(0, Math.min(size, count - first) * stride);
      for (const [k, { read }] of accessors.entries())
        await read(first, rows, stride, wanted[k][1]);
      for (let row = 0; row < rows.length; row += stride) {
        rows[row + opacity] = logitOf(rows[row + opacity]);
        for (let at = row + scale; at < row + scale + 3; at++) {
          if (rows[at] < 0)
            throw fileError({ name }, 'a scale is negative: glTF has sizes, not their logarithms');
          rows[at] = naturalLog(rows[at]);
        }
      }
      yield rows;
    }
  }
  return { name, count, shDegree, layout, chunks };
}

/** A frame that a node's numbers cannot give has NaN in it. */
function frameOf({ matrix, rotation, scale, translation }: Json): Frame {
  const numbers = (given: Json, usual: readonly number[]): number[] =>
    usual.map((value, k) => (given === undefined ? value : Number(given?.[k])));
  if (matrix) {
    const linear = IDENTITY.map((_, k) => Number(matrix[4 * (k % 3) + Math.floor(k / 3)]));
    return { linear, shift: tripleOf((k) => Number(matrix[12 + k])) };
  }
  const [[x, y, z, w], sizes] = [numbers(rotation, [0, 0, 0, 1]), numbers(scale, [1, 1, 1])];
  const turn = [...IDENTITY];
  storeMatrix(turn, [w, x, y, z], 0);
  const shift = tripleOf((k) => numbers(translation, ORIGIN)[k]);
  return { linear: turn.map((entry, k) => entry * sizes[k % 3]), shift };
}

function placementOf(source: ByteSource, { linear, shift }: Frame): Placement {
  const squares = product(transposed(linear), linear);
  const isEven = squares.every((entry, k) => Math.abs(entry / squares[0] - IDENTITY[k]) < 1e-4);
  if (!isEven || !isTriple(shift))
    throw fileError(source, 'expected the nodes to scale the splats alike along every axis');
  const scale = Math.sqrt(squares[0]);
  return { turn: linear.map((entry) => entry / scale), scale, shift };
}

/** Each mesh of the scene, with where its node puts it. */
function meshesIn(source: ByteSource, json: Json): [Json, Frame][] {
  const start: Frame = { linear: IDENTITY, shift: ORIGIN };
  const roots = listIn(json.scenes?.[json.scene ?? 0]?.nodes);
  if (roots.length === 0) return listIn(json.meshes).map((mesh) => [mesh, start]);
  const waiting = roots.map((index): [Json, Frame] => [index, start]);
  const [meshes, seen]: [[Json, Frame][], Set<Json>] = [[], new Set()];
  for (const [index, outer] of waiting) {
    const node = json.nodes?.[index];
    if (!node || seen.has(node)) throw fileError(source, 'expected its nodes to form trees');
    seen.add(node);
    const own = frameOf(node);
    const shift = tripleOf((k) => apply(outer.linear, own.shift)[k] + outer.shift[k]);
    const frame = { linear: product(outer.linear, own.linear), shift };
    meshes.push([json.meshes?.[node.mesh], frame]);
    for (const child of listIn(node.children)) waiting.push([child, frame]);
  }
  return meshes;
}

export async function openGltf(
  source: ByteSource,
  folder: Folder,
  keepAxes: boolean,
): Promise<SplatFile> {
  const gltf = await openGltfContainer(source, folder);
  const [parts, warnings]: [SplatFile[], Set<string>] = [[], new Set()];
  for (const [mesh, frame] of meshesIn(source, gltf.json)) {
    for (const primitive of listIn(mesh?.primitives)) {
      const extension = primitive?.extensions?.[EXTENSION];
      if (!extension) warnings.add('its meshes are left out, and only its splats are read');
      else
        parts.push(
          placed(await openPrimitive(source.name, gltf, primitive), placementOf(source, frame)),
        );
      if (extension?.colorSpace === 'lin_rec709_display')
        warnings.add('its colours are linear, and will be taken for sRGB');
    }
  }
  if (parts.length === 0) throw fileError(source, `this glTF file has no ${EXTENSION} primitive`);
  const file = { ...joined(withOneOffset({ lods: parts }).lods), warnings: [...warnings] };
  return keepAxes ? file : inPlyAxes(file, TO_PLY_AXES);
}
