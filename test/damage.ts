import { InputError } from '@isobit/ir';
import fc from 'fast-check';

const TEXT = [...'\n\r\t ,;"#[]{}:.-e019a\0', '', 'NaN', 'null', '99999999999', '1e999'];
const BINARY = [[0], [1], [0x7f], [0x80], [0xff], [0, 0, 0, 0], [0xff, 0xff, 0xff, 0x7f]];

const edits = (pieces) =>
  fc.array(
    fc.record({ at: fc.nat(), remove: fc.nat(8), piece: fc.constantFrom(...pieces) }),
    // Without the bias, edits would crowd at the start of the file.
    { minLength: 1, maxLength: 4 },
  );

/** Text loses and gains characters. Other bytes are overwritten, so that offsets mostly hold. */
function damaged(sample) {
  const isText = typeof sample === 'string';
  return fc.noBias(edits(isText ? TEXT : BINARY)).map((changes) =>
    changes.reduce((file, { at: anywhere, remove, piece }) => {
      const at = anywhere % (file.length + 1);
      if (isText) return file.slice(0, at) + piece + file.slice(at + remove);
      const parts = [file.subarray(0, at), Buffer.from(piece), file.subarray(at + piece.length)];
      return Buffer.concat(parts);
    }, sample),
  );
}

/**
 * Seeded damage to `sample` is either read or refused with a `Refusal`, and some is refused.
 * `ISOBIT_FUZZ_FACTOR` multiplies the runs.
 */
export async function fuzz(sample, read, { runs = 300, Refusal = InputError } = {}) {
  await read(sample);
  let refusals = 0;
  const property = fc.asyncProperty(damaged(sample), async (file) => {
    try {
      await read(file);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals++;
    }
  });
  const numRuns = runs * Number(process.env.ISOBIT_FUZZ_FACTOR ?? 1);
  await fc.assert(property, { seed: 20_261_226, numRuns });
  if (refusals === 0) throw new Error('no damage was refused');
}
