import type { ByteSource } from '../platform/types.ts';
import { decodeBlocks } from './bytes.ts';
import { BYTE_LOGITS, naturalLog } from '../maths/elementary.ts';
import { colourCoefficient, fileError, packedLayout, type SplatFile } from './splat-file.ts';

const ROW_BYTES = 32;
const LAYOUT = /* @__PURE__ */ packedLayout(0);

/** The headerless `.splat` format. */
export function openDotSplat(source: ByteSource): SplatFile {
  const count = source.size / ROW_BYTES;
  if (!Number.isInteger(count)) {
    throw fileError(
      source,
      `the file is truncated, or is no .splat file: ${source.size} bytes are not a multiple of ${ROW_BYTES}`,
    );
  }
  const table = { start: 0, count, rowBytes: ROW_BYTES };
  return {
    name: source.name,
    count,
    shDegree: 0,
    layout: LAYOUT,
    chunks: (size) => decodeBlocks(source, table, size, LAYOUT.stride, decode),
  };
}

function decode(block: DataView, rows: Float32Array): void {
  const { stride, position, scale, colour, opacity, rotation } = LAYOUT;
  for (let from = 0, to = 0; to < rows.length; from += ROW_BYTES, to += stride) {
    for (let k = 0; k < 3; k++) {
      rows[to + position + k] = block.getFloat32(from + 4 * k, true);
      rows[to + scale + k] = naturalLog(Math.abs(block.getFloat32(from + 12 + 4 * k, true)));
      rows[to + colour + k] = colourCoefficient(block.getUint8(from + 24 + k) / 255);
    }
    rows[to + opacity] = BYTE_LOGITS[block.getUint8(from + 27)];
    for (let k = 0; k < 4; k++) rows[to + rotation + k] = block.getUint8(from + 28 + k) / 127.5 - 1;
  }
}
