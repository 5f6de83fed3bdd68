import { InputError } from '@isobit/ir';
import { expect } from 'vitest';
import {
  readGraph,
  type GraphFile,
  type NamedGraph,
  type ReadGraphOptions,
} from '../../src/files/index.ts';

export function read(
  text: string,
  name: string,
  options: ReadGraphOptions = {},
): Promise<GraphFile> {
  return readGraph(Buffer.from(text), { name, ...options });
}

/** Each edge as "source>target", followed by "=weight" if the graph has weights. */
export function edgesOf({ sources, targets, weights, nodeId }: NamedGraph): string[] {
  return Array.from(
    sources,
    (source, edge) =>
      `${nodeId(source)}>${nodeId(targets[edge])}${weights ? `=${weights[edge]}` : ''}`,
  );
}

export function idsOf({ nodeCount, nodeId }: NamedGraph): string[] {
  return Array.from({ length: nodeCount }, (_, node) => nodeId(node));
}

export async function expectRefusal(reading: Promise<unknown>, message: RegExp): Promise<void> {
  await expect(reading).rejects.toBeInstanceOf(InputError);
  await expect(reading).rejects.toThrow(message);
}

/** Yields the bytes through one buffer that it fills again, as some streams do. */
export function* inChunks(bytes: Uint8Array, size: number): Generator<Uint8Array> {
  const buffer = Buffer.alloc(size);
  for (let start = 0; start < bytes.length; start += size) {
    const chunk = bytes.subarray(start, start + size);
    buffer.set(chunk);
    yield buffer.subarray(0, chunk.length);
  }
}
