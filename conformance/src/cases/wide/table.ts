import type { Engine } from '@isobit/engine';
import { input, kernel, output, uniform, vectorOf, when, type Lanes, type Value } from '@isobit/ir';
import { Dice } from '../../dice.ts';
import { defineCase, type Case, type Outputs } from '../../suite/case.ts';
import { edgesOf, randomPair } from './operands.ts';
import { subjectsOf, type Operands, type Subject } from './subjects.ts';

export interface Table {
  readonly scalar: Operands;
  readonly arity: 1 | 2;
  readonly lanes: Lanes;
  /** How many rows follow those of the edges. */
  readonly randomRows: number;
  readonly seed?: number;
}

type Row = readonly [bigint, bigint];

function rowsOf({ scalar, arity, lanes, randomRows, seed = 1 }: Table): Row[] {
  const [edges, dice] = [edgesOf(scalar, arity), new Dice(seed)];
  const rows = edges.flatMap((a) => (arity === 1 ? [a] : edges).map((b): Row => [a, b]));
  const length = lanes * Math.ceil((rows.length + randomRows) / lanes);
  return Array.from({ length }, (_, row) => rows[row] ?? randomPair(scalar, dice));
}

function bitsOf(result: Value): Value<'u64'> {
  const typed = result as Value<'u32'>;
  if (result.type.includes('64')) return (result as Value<'f64'>).bitcast('u64');
  return (result.type.startsWith('bool') ? typed : typed.bitcast('u32')).to('u64');
}

async function run(engine: Engine, table: Table, subjects: readonly Subject[]): Promise<Outputs> {
  const { scalar, lanes } = table;
  const type = vectorOf('u64', lanes) as 'u64';
  const operandOf = (bits: Value<'u64'>): Value =>
    scalar.endsWith('64') ? bits.bitcast(scalar) : bits.to('u32').bitcast(scalar);
  const apply = kernel(
    'wideTable',
    { chosen: uniform('u32'), a: input(type), b: input(type), out: output(type) },
    ({ chosen, a, b, out }, i) => {
      const [x, y] = [a, b].map((side) => operandOf(side.at(i)));
      subjects.forEach((subject, k) =>
        when(chosen.eq(k), () => out.set(bitsOf(subject.apply(x, y)))),
      );
      when(chosen.eq(subjects.length), () => out.set(bitsOf(y)));
    },
  );
  const rows = rowsOf(table);
  const [a, b] = [0, 1].map((side) =>
    engine.buffer(
      BigUint64Array.from(rows, (row) => row[side]),
      type,
    ),
  );
  const results = subjects.map((_, chosen) => engine.run(apply, a.length, { chosen, a, b }).out);
  const arrays = await Promise.all(results.map((out) => out.read()));
  return Object.fromEntries(subjects.map(({ name }, k) => [name, arrays[k]]));
}

/** Every operation of one arity on one type. */
export function tableCase(table: Table): Case {
  const { scalar, arity, lanes } = table;
  const subjects = subjectsOf(scalar, arity);
  return defineCase({
    name: `${vectorOf(scalar, lanes)}, ${arity === 1 ? 'one operand' : 'two operands'}`,
    run: (engine) => run(engine, table, subjects),
    expected() {
      const rows = rowsOf(table);
      return Object.fromEntries(
        subjects.map(({ name, answer }) => [
          name,
          BigUint64Array.from(rows, ([a, b]) => answer(a, b)),
        ]),
      );
    },
    explain: (_, word) =>
      rowsOf(table)
        [word >> 1].slice(0, arity)
        .map((bits) => `0x${bits.toString(16)}`)
        .join(' and '),
  });
}
