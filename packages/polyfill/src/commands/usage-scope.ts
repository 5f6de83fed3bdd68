/** The ways in which one dispatch may use a resource more than once. */
import { refuse } from '../base/errors.ts';
import { ShaderStage } from '../base/flags.ts';
import type { GpuObject } from '../base/object.ts';
import type { Bound, BoundResource } from '../binding/bind-group.ts';
import { isWritable } from '../binding/slots.ts';
import type { GpuBuffer } from '../resources/buffer.ts';

/** `bound` holds all that is in the groups of the pipeline's layout, used by its shader or not. */
export function checkUsageScope(bound: readonly Bound[], indirect?: GpuBuffer): void {
  for (const written of bound.filter(({ slot }) => isWritable(slot.type))) {
    const { slot, resource } = written;
    const whole = wholeOf(resource)!;
    if (whole === indirect) refuse(`${whole.title} holds the counts, so it cannot be written`);
    for (const other of bound) {
      if (other === written || wholeOf(other.resource) !== whole) continue;
      const meets = overlap(resource, other.resource);
      // A buffer has one use as a whole, and a texture one for each level and layer.
      if (!isWritable(other.slot.type) && (meets || 'buffer' in resource))
        refuse(`${whole.title} is bound for writing, and also for reading only`);
      if (meets && slot.visibility & other.slot.visibility & ShaderStage.COMPUTE)
        refuse(`two writable bindings of ${whole.title} overlap`);
    }
  }
}

const wholeOf = (resource: BoundResource): GpuObject | undefined =>
  'buffer' in resource ? resource.buffer : 'texture' in resource ? resource.texture : undefined;

function overlap(a: BoundResource, b: BoundResource): boolean {
  if ('texture' in a && 'texture' in b) return a.overlaps(b);
  return 'size' in a && 'size' in b && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
}
