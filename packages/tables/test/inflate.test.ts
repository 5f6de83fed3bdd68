import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { inflate as inBrowser } from '../src/inflate.browser.ts';
import { inflate as inNode } from '../src/inflate.node.ts';

const texts = ['first\n', '', 'x'.repeat(1 << 17), 'last\n'];
const members = texts.map((text) => gzipSync(text));
const whole = Buffer.concat(members);

describe.each(Object.entries({ inBrowser, inNode }))('%s', (_, inflate) => {
  async function unpacked(pieces) {
    const parts = [];
    for await (const part of inflate(
      (async function* () {
        yield* pieces;
      })(),
    ))
      parts.push(part);
    return Buffer.concat(parts).toString();
  }

  test('every member is read, wherever the pieces end', async () => {
    const bytes = [...whole].map((byte) => Uint8Array.of(byte));
    for (const pieces of [[whole], members, bytes, [Buffer.concat([whole, Buffer.alloc(9)])]])
      expect((await unpacked(pieces)) === texts.join('')).toBe(true);
  });

  test('a last member that is cut or damaged is an error', async () => {
    const damaged = Uint8Array.from(whole).with(-6, whole.at(-6) ^ 1);
    for (const bytes of [whole.subarray(0, -1), whole.subarray(0, -20), damaged])
      await expect(unpacked([bytes])).rejects.toThrow(/end of file|data check/);
  });
});
