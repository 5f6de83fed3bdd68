import { digest } from '@isobit/engine';
import type { Scalar } from '@isobit/ir';
import { describeWord, firstDifference, ulpDistance } from '../mismatch.ts';
import type { OutputArray, Outputs } from './case.ts';

export interface Words {
  readonly scalar: Scalar;
  readonly words: Uint32Array;
}

/** Outputs as plain words, which is how they are compared and stored. */
export type Result = Readonly<Record<string, Words>>;

/** Where two results first differ. */
export interface Difference {
  readonly output: string;
  readonly index: number;
  /** The bit pattern and its value. */
  readonly expected: string;
  readonly actual: string;
  /** For floats. */
  readonly ulps?: number;
}

const SCALARS: Record<string, Scalar> = { Float32Array: 'f32', Int32Array: 'i32' };

function wordsOf(array: OutputArray): Words {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  const { buffer } = bytes.slice();
  const narrow = array.BYTES_PER_ELEMENT === 2 ? new Uint16Array(buffer) : bytes;
  const words = array.BYTES_PER_ELEMENT < 4 ? Uint32Array.from(narrow) : new Uint32Array(buffer);
  return { scalar: SCALARS[array[Symbol.toStringTag]] ?? 'u32', words };
}

export function resultOf(outputs: Outputs): Result {
  return Object.fromEntries(Object.entries(outputs).map(([name, array]) => [name, wordsOf(array)]));
}

/** Covers names, types and lengths too, so that equal digests mean equal results. */
export function digestOf(result: Result): Promise<string> {
  const names = Object.keys(result).toSorted();
  const shape = names.map((name) => [name, result[name].scalar, result[name].words.length]);
  return digest(
    new TextEncoder().encode(JSON.stringify(shape)),
    ...names.map((name) => result[name].words),
  );
}

/** The first difference in each output that has one. */
export function differencesBetween(expected: Result, actual: Result): Difference[] {
  return Object.keys({ ...expected, ...actual }).flatMap((output) => {
    const { scalar } = expected[output] ?? actual[output];
    const [wanted, got] = [expected, actual].map((result) => result[output]?.words ?? []);
    const index = firstDifference(wanted, got);
    if (index === undefined) return [];
    const hasDistance = scalar === 'f32' && index < Math.min(wanted.length, got.length);
    return {
      output,
      index,
      expected: describeWord(scalar, wanted[index]),
      actual: describeWord(scalar, got[index]),
      ...(hasDistance ? { ulps: ulpDistance(scalar, wanted[index], got[index]) } : {}),
    };
  });
}

export function differenceText({ output, index, expected, actual, ulps }: Difference): string {
  return `${output}[${index}] is ${actual}, not ${expected}${ulps ? `: ${ulps} ulp apart` : ''}`;
}
