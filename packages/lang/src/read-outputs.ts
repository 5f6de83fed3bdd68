/** An output can only be written, so one that marked code reads is kept in a local array too. */
import { accessOf, mapBlocks, withAccess, type Block, type Memory, type Trace } from '@isobit/ir';

const outputsRead = new WeakMap<Trace, Set<Memory>>();

export function noteOutputRead(trace: Trace, output: Memory): void {
  outputsRead.set(trace, (outputsRead.get(trace) ?? new Set()).add(output));
}

/** Rewrites the whole body, since its stores may come before the first read. */
export function mirrorOutputsRead(trace: Trace): void {
  for (const output of outputsRead.get(trace) ?? []) {
    const { type, stride, slot } = output as Memory & { slot: number };
    const name = trace.freeName('own');
    trace.memories.push({ space: 'local', name, type, stride, length: slot });
    const mirrored = (block: Block): Block =>
      block.flatMap((statement) => {
        if (accessOf(statement)?.memory !== output.name) return mapBlocks(statement, mirrored);
        const local = withAccess(statement, { memory: name });
        return statement.kind === 'store' ? [statement, local] : local;
      });
    const { statements } = trace.scope;
    mirrored(statements.splice(0)).forEach((statement) => statements.push(statement));
  }
}
