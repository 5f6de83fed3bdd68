import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fuzz } from '../../../../test/damage.ts';
import { decodeCheckpoint } from '../../src/layout/checkpoint.ts';

const stored = readFileSync(new URL('version-1.checkpoint', import.meta.url));
const headerEnd = 16 + stored.readUInt32LE(12);
const [header, arrays] = [stored.toString('utf8', 16, headerEnd), stored.subarray(headerEnd, -64)];

/** With the right lengths and checksum, as if another program had written it. */
async function expectSound(text, body) {
  const start = Buffer.concat([stored.subarray(0, 16), Buffer.from(text), body]);
  start.writeUInt32LE(Buffer.byteLength(text), 12);
  const checksum = Buffer.from(createHash('sha256').update(start).digest('hex'));
  const { network, state, settings } = await decodeCheckpoint(Buffer.concat([start, checksum]));
  expect([...state.order].sort()).toEqual([0, 1, 2]);
  expect([network.nodeCount, Number.isInteger(state.iteration)]).toEqual([3, true]);
  expect(Object.keys(settings)).toEqual(Object.keys(JSON.parse(header).settings));
}

test('any damage is noticed', () =>
  fuzz(stored, async (bytes) => {
    await decodeCheckpoint(bytes);
    expect(bytes).toEqual(stored);
  }));

test('a wrong header is read or refused', () =>
  fuzz(header, (text) => expectSound(text, arrays), { runs: 400 }));

test('wrong arrays are read or refused', () => fuzz(arrays, (body) => expectSound(header, body)));
