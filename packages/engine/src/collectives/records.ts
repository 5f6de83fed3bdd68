import type { CollectiveOp } from '@isobit/ir';
import type { DeviceBuffer } from '../buffer.ts';

/** Record `r` contributes `values[r]` to `target[indices[r]]`. */
export interface Records {
  readonly op: CollectiveOp;
  readonly indices: DeviceBuffer<'u32'>;
  readonly values: DeviceBuffer;
  readonly target: DeviceBuffer;
}
