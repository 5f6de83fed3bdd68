import type { ByteSource } from '../platform/types.ts';
import { decodeBlocks, readRange, viewOf } from './bytes.ts';
import { BYTE_LOGITS } from '../maths/elementary.ts';
import { storedDegree } from './ply-columns.ts';
import {
  FLOAT,
  propertyFinder,
  UCHAR,
  UINT,
  type Element,
  type PlyHeader,
  type ScalarType,
} from './ply-header.ts';
import { storeSmallestThree, tenBitComponent } from './quaternions.ts';
import {
  coefficientsOf,
  colourCoefficient,
  fileError,
  packedLayout,
  packedNames,
  type ShDegree,
  type SplatFile,
} from './splat-file.ts';

/** This many splats share one row of ranges. */
export const GROUP = 256;
export const PACKED = ['packed_position', 'packed_rotation', 'packed_scale', 'packed_color'];
export const RANGED = ['x', 'y', 'z', 'scale_x', 'scale_y', 'scale_z', 'r', 'g', 'b'];
const SH_VALUES = /* @__PURE__ */ Float32Array.from({ length: 256 }, (_, byte) =>
  byte === 0 ? -4 : byte === 255 ? 4 : ((byte + 0.5) / 256 - 0.5) * 8,
);

/** The PLY of SuperSplat and PlayCanvas, with four words to a splat. */
export function compressedPly(source: ByteSource, header: PlyHeader, vertex: Element): SplatFile {
  const refuse = (what: string): never => {
    throw fileError(source, `expected this compressed PLY to have ${what}`);
  };
  const offsetsOf = (element: Element, type: ScalarType, names: readonly string[]): number[] =>
    names
      .map(propertyFinder(source, element))
      .map((property, k) =>
        property?.type === type ? property.offset : refuse(`"${names[k]}", of the usual type`),
      );
  const readRows = async (element: Element, first: number, count: number): Promise<DataView> =>
    viewOf(
      await readRange(source, element.start + first * element.rowBytes, count * element.rowBytes),
    );

  if (header.encoding !== 'binary_little_endian') refuse('the format binary_little_endian');
  const [groups, sh] = ['chunk', 'sh'].map((name) => header.elements.find((e) => e.name === name));
  const groupCount = Math.ceil(vertex.count / GROUP);
  if (groups?.count !== groupCount) return refuse(`"element chunk ${groupCount}"`);
  if (sh && sh.count !== vertex.count) refuse(`"element sh ${vertex.count}"`);

  const stored = storedDegree(source, sh);
  const shDegree = Math.min(stored, 3) as ShDegree;
  const layout = packedLayout(shDegree);
  const shNames = packedNames(shDegree, coefficientsOf(stored)).slice(layout.sh, layout.opacity);
  const shAt = sh ? offsetsOf(sh, UCHAR, shNames) : [];
  const [positionAt, rotationAt, scaleAt, colourAt] = offsetsOf(vertex, UINT, PACKED);
  const ranged = propertyFinder(source, groups)('min_r') ? RANGED : RANGED.slice(0, 6);
  const [lowAt, highAt] = ['min', 'max'].map((end) =>
    offsetsOf(
      groups,
      FLOAT,
      ranged.map((name) => `${end}_${name}`),
    ),
  );

  async function decode(block: DataView, rows: Float32Array, first: number): Promise<void> {
    const count = rows.length / layout.stride;
    const firstGroup = Math.floor(first / GROUP);
    const ranges = await readRows(
      groups!,
      firstGroup,
      Math.ceil((first + count) / GROUP) - firstGroup,
    );
    const coefficients = sh && (await readRows(sh, first, count));
    const [low, high] = [new Float64Array(9), new Float64Array(9).fill(1)];
    const mix = (k: number, t: number): number => low[k] * (1 - t) + high[k] * t;
    const storeTriple = (to: number, k: number, word: number): void => {
      rows[to] = mix(k, (word >>> 21) / 2047);
      rows[to + 1] = mix(k + 1, ((word >>> 11) & 1023) / 1023);
      rows[to + 2] = mix(k + 2, (word & 2047) / 2047);
    };

    for (let row = 0; row < count; row++) {
      if (row === 0 || (first + row) % GROUP === 0) {
        const at = (Math.floor((first + row) / GROUP) - firstGroup) * groups!.rowBytes;
        low.set(lowAt.map((offset) => ranges.getFloat32(at + offset, true)));
        high.set(highAt.map((offset) => ranges.getFloat32(at + offset, true)));
      }
      const [from, to] = [row * vertex.rowBytes, row * layout.stride];
      storeTriple(to + layout.position, 0, block.getInt32(from + positionAt, true));
      storeTriple(to + layout.scale, 3, block.getInt32(from + scaleAt, true));
      for (let channel = 0; channel < 3; channel++) {
        const fraction = block.getUint8(from + colourAt + 3 - channel) / 255;
        rows[to + layout.colour + channel] = colourCoefficient(mix(6 + channel, fraction));
      }
      rows[to + layout.opacity] = BYTE_LOGITS[block.getUint8(from + colourAt)];
      const word = block.getInt32(from + rotationAt, true);
      const [a, b, c] = [
        tenBitComponent(word >> 20),
        tenBitComponent(word >> 10),
        tenBitComponent(word),
      ];
      storeSmallestThree(rows, to + layout.rotation, 0, word >>> 30, a, b, c);
      for (let k = 0; k < shAt.length; k++)
        rows[to + layout.sh + k] = SH_VALUES[coefficients!.getUint8(row * sh!.rowBytes + shAt[k])];
    }
  }

  return {
    name: source.name,
    count: vertex.count,
    shDegree,
    layout,
    chunks: (size) => decodeBlocks(source, vertex, size, layout.stride, decode),
  };
}
