import type { Allocation, Command, Device } from '@isobit/ir';
import type { Program } from './program.ts';
import { rebound } from './rebind.ts';

/**
 * Runs a program's kernels as they were written on another device, with copies of its buffers. It
 * leaves out imports and exports, and changes nothing on the program's own device.
 */
export async function rehearse(program: Program<unknown>, device: Device): Promise<void> {
  const { owner, recording } = program;
  owner.checkRunnable(recording);
  for (const refresh of recording.refreshers) refresh();
  const copies = new Map<Allocation, Allocation>();
  const copyOf = (allocation: Allocation): Allocation => {
    if (!copies.has(allocation)) copies.set(allocation, device.allocate(allocation.words));
    return copies.get(allocation)!;
  };
  const commands = recording
    .writtenNow()
    .filter(({ kind }) => kind !== 'exchange')
    .map((each) =>
      rebound(
        each.kind === 'dispatch' ? { ...each, uniforms: each.uniforms.slice() } : each,
        copyOf,
      ),
    );
  await Promise.all(
    [...copies].map(async ([original, copy]) =>
      device.write(copy, 0, await owner.read(original, 0, original.words)),
    ),
  );
  device.submit(commands as Command[]);
  await device.finish();
}
