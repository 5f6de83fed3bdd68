/** The ways in which one dispatch may use a resource more than once. */
import { refuse } from '../base/errors.ts';
import { ShaderStage } from '../base/flags.ts';
import type { Bound } from '../binding/bind-group.ts';
import { isWritable } from '../binding/slots.ts';
import type { GpuBuffer } from '../resources/buffer.ts';

/** `bound` holds all that is in the groups of the pipeline's layout, used by its shader or not. */
export function checkUsageScope(bound: readonly Bound[], indirect?: GpuBuffer): void {
  for (const written of bound) {
    const { slot, resource } = written;
    if (!isWritable(slot.type) || !('buffer' in resource)) continue;
    const { buffer, offset, size } = resource;
    if (buffer === indirect) refuse(`${buffer.title} holds the counts, so it cannot be written`);
    for (const other of bound) {
      const range = other.resource;
      if (other === written || !('buffer' in range) || range.buffer !== buffer) continue;
      if (!isWritable(other.slot.type))
        refuse(`${buffer.title} is bound for writing, and also for reading only`);
      const areSeen = slot.visibility & other.slot.visibility & ShaderStage.COMPUTE;
      if (areSeen && offset < range.offset + range.size && range.offset < offset + size)
        refuse(`two writable bindings of ${buffer.title} overlap`);
    }
  }
}
