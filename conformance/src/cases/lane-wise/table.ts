/** Runs many small functions, each on its own rows of operands, in one kernel. */
import type { Engine } from '@isobit/engine';
import {
  construct,
  input,
  kernel,
  output,
  u32,
  u32x4,
  Value,
  vectorOf,
  when,
  type Lanes,
  type Readable,
  type Scalar,
  type Type,
} from '@isobit/ir';
import { describeWord } from '../../mismatch.ts';
import type { OutputArray, Outputs } from '../../suite/case.ts';

/** One word for each operand. */
export type Row = readonly number[];

export interface Subject {
  /** Names its output. */
  readonly name: string;
  readonly operands: readonly Scalar[];
  readonly result: Scalar;
  readonly rows: readonly Row[];
  /** The positions of the operands that are the same in every row, and written as literals. */
  readonly literals?: readonly number[];
  readonly lanes?: Lanes;
  apply(...operands: Value[]): Value;
}

const ARRAYS = { f32: Float32Array, i32: Int32Array, u32: Uint32Array, bool: Uint32Array };
const MOST_OPERANDS = 4;

export function arrayOf(scalar: Scalar, words: ArrayLike<number>): OutputArray {
  return new ARRAYS[scalar as keyof typeof ARRAYS](Uint32Array.from(words).buffer);
}

function evaluate(
  subject: Subject,
  operands: Readable<'u32x4'>,
  invocation: Value<'u32'>,
): Value<'u32x4'> {
  const { lanes = 1, literals = [], rows } = subject;
  const args = subject.operands.map((scalar, position): Value => {
    const type: Type = vectorOf(scalar, lanes);
    if (literals.includes(position))
      return new Value({ type, bits: Array(lanes).fill(rows[0][position]) });
    const words = operands.vectorAt(invocation.mul(MOST_OPERANDS).add(position), lanes as 4);
    return scalar === 'bool' ? words.ne(0) : words.bitcast(scalar);
  });
  const result = subject.apply(...args) as Value<'u32'>;
  const words = subject.result === 'bool' ? result.to(u32) : result.bitcast(u32);
  return lanes === 4 ? u32x4(words) : construct('u32x4', [words, ...Array(4 - lanes).fill(0)]);
}

/** Each subject's results, row by row. A subject of four lanes takes four rows an invocation. */
export async function runTable(engine: Engine, subjects: readonly Subject[]): Promise<Outputs> {
  const parameters = { chosen: input(u32), operands: input(u32x4), out: output(u32x4) };
  const table = kernel('table', parameters, ({ chosen, operands, out }, i) => {
    subjects.forEach((subject, k) =>
      when(chosen.at(i).eq(k), () => out.set(evaluate(subject, operands, i))),
    );
  });

  const chosen: number[] = [];
  const operands: number[] = [];
  const firsts = subjects.map(({ rows, lanes = 1 }, k) => {
    const first = chosen.length;
    for (let row = 0; row < rows.length; row += lanes) {
      chosen.push(k);
      for (let word = 0; word < 4 * MOST_OPERANDS; word++) {
        operands.push((rows[row + (word & 3)] ?? rows[0])[word >> 2] ?? 0);
      }
    }
    return first;
  });
  const { out } = engine.run(table, chosen.length, {
    chosen: engine.buffer(Uint32Array.from(chosen)),
    operands: engine.buffer(Uint32Array.from(operands), u32x4),
  });
  const words = await out.read();
  return Object.fromEntries(
    subjects.map(({ name, result, rows, lanes = 1 }, k) => {
      const found = rows.map(
        (_, row) => words[4 * (firsts[k] + Math.floor(row / lanes)) + (row % lanes)],
      );
      return [name, arrayOf(result, found)];
    }),
  );
}

export function describeRow({ operands, rows }: Subject, row: number): string {
  return rows[row].map((word, position) => describeWord(operands[position], word)).join(' and ');
}

/** Every way to take one word from each list. */
export function combinations(lists: readonly (readonly number[])[]): Row[] {
  return lists.reduce<Row[]>(
    (rows, list) => rows.flatMap((row) => list.map((word) => [...row, word])),
    [[]],
  );
}
