/**
 * Random kernels over packed buffers of any length, written in every way that a buffer can be. What
 * each should give is worked out with typed arrays, and owes nothing to the IR.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import * as ir from '@isobit/ir';
import type { NarrowScalar, Parameter, Value } from '@isobit/ir';
import { Dice } from '../../dice.ts';
import { EDGE_HALVES, halfFromBits, halfToBits } from '../../oracles/halves.ts';
import { randomTerm, type Kind, type Lane, type Term } from './terms.ts';

type Scalar = NarrowScalar | 'i32';
type Word = Value<'u32'>;
/** Every method that one kind of handle or another has. */
type Handle = ir.Writable<'f16'> & ir.InoutSlot<'f16'> & ir.Collective<'f16'>;
type Handles = Record<string, Handle> & { readonly i: Word };

const ARRAYS = {
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  f16: Uint16Array,
  i32: Int32Array,
};
const NARROW: readonly Scalar[] = ['u8', 'i8', 'u16', 'i16', 'f16', 'f16'];
const WAYS = [
  'output',
  'output',
  'output',
  'inout',
  'inout',
  'storage',
  'store',
  'add',
  'max',
] as const;
const WORKGROUP = 8;

/** A buffer on the host. The kernel is given only its first `length` elements. */
class Contents {
  readonly name: string;
  readonly scalar: Scalar;
  readonly lanes: number;
  readonly length: number;
  readonly bits: InstanceType<(typeof ARRAYS)[Scalar]>;

  constructor(dice: Dice, name: string, scalar: Scalar, lanes: number, length: number) {
    [this.name, this.scalar, this.lanes, this.length] = [name, scalar, lanes, length];
    this.bits = new ARRAYS[scalar]((length + dice.below(3)) * lanes);
    const moderate = (): number => (dice.word() & 0x8fff) + 0x3400;
    for (let k = 0; k < this.bits.length; k++) {
      const half = dice.oneIn(8)
        ? dice.pick(EDGE_HALVES)
        : dice.oneIn(4)
          ? dice.word()
          : moderate();
      // One NaN, since only copies keep another's bits.
      this.bits[k] = scalar === 'f16' ? halfToBits(halfFromBits(half & 0xffff)) : dice.word();
    }
  }

  get type(): 'f16' {
    return ir.vectorOf(this.scalar, this.lanes) as 'f16';
  }

  get kind(): Kind {
    return this.scalar === 'f16' ? 'f16' : 'i32';
  }

  at(position: number): number {
    if (position >= this.length * this.lanes) return 0;
    return this.scalar === 'f16' ? halfFromBits(this.bits[position]) : this.bits[position];
  }

  put(position: number, value: number): void {
    if (position < this.length * this.lanes)
      this.bits[position] = this.scalar === 'f16' ? halfToBits(value) : value;
  }

  upload(engine: Engine): DeviceBuffer {
    return engine.buffer(this.bits as Uint16Array).as(this.type);
  }
}

interface Place {
  readonly text: string;
  build(i: Word): Word;
  valueAt(invocation: number): number;
}

function randomPlace(dice: Dice, length: number): Place {
  const [factor, offset, modulus] = [1 + dice.below(9), dice.below(5), length + 2];
  if (dice.oneIn(2)) return { text: 'i', build: (i) => i, valueAt: (i) => i };
  return {
    text: `(i * ${factor} + ${offset}) % ${modulus}`,
    build: (i) => i.mul(factor).add(offset).rem(modulus),
    valueAt: (i) => (i * factor + offset) % modulus,
  };
}

function randomLoad(dice: Dice, source: Contents): Term<Handles> {
  const { name, lanes, length, kind } = source;
  const place = randomPlace(dice, length);
  const width = dice.oneIn(4) ? dice.pick([2, 3, 4] as const) : undefined;
  const lane = dice.below(width ?? lanes);
  return {
    text: `${name}[${place.text}].${lane}`,
    build(handles) {
      const index = place.build(handles.i);
      const loaded: Value = width ? handles[name].vectorAt(index, width) : handles[name].at(index);
      return loaded.lane(lane).to(kind) as Lane;
    },
    valueAt: (i) => source.at(place.valueAt(i) * lanes + lane),
  };
}

interface Writer {
  readonly target: Contents;
  readonly parameter: Parameter;
  readonly text: string;
  build(handles: Handles): void;
  /** For an invocation that leaves early too. */
  start?(invocation: number): void;
  apply(invocation: number): void;
}

function randomWriter(
  dice: Dice,
  name: string,
  invocations: number,
  load: () => [Kind, Term<Handles>],
): Writer {
  const way = dice.pick(WAYS);
  const [hasSlots, combines] = [
    way === 'output' || way === 'inout',
    way === 'add' || way === 'max',
  ];
  const scalar = combines
    ? dice.pick(NARROW.slice(0, 4))
    : dice.oneIn(6)
      ? 'i32'
      : dice.pick(NARROW);
  const lanes = combines ? 1 : dice.pick([1, 1, 1, 2, 3, 4]);
  const slot = dice.pick([1, 1, 1, 2, 3]);
  const length = hasSlots
    ? (invocations - 1) * slot + 1 + dice.below(slot + 3)
    : 1 + dice.below(dice.oneIn(3) ? 2000 : 40);
  const target = new Contents(dice, name, scalar, lanes, length);
  const { type, kind } = target;
  const terms = Array.from({ length: lanes }, () => randomTerm(dice, kind, dice.below(4), load));
  const element = (handles: Handles): Lane => {
    const parts = terms.map((term) => term.build(handles));
    const value = ir.construct(ir.vectorOf(kind, lanes), parts);
    return value.to(scalar[0] === 'u' ? 'u32' : kind) as Lane;
  };
  const text = `${way} ${type}: ${terms.map((term) => term.text).join(', ')}`;
  if (!hasSlots) {
    const place = randomPlace(dice, length);
    const wrapped = (value: number): number => ARRAYS[scalar].of(value)[0];
    const combine = (old: number, value: number): number =>
      way === 'add' ? old + value : way === 'max' ? Math.max(old, wrapped(value)) : value;
    return {
      target,
      text: `${text} at ${place.text}`,
      parameter: way === 'storage' ? ir.storage(type) : ir.collective(type, way as 'add'),
      build: (handles) =>
        handles[name][way === 'storage' ? 'put' : 'emit'](place.build(handles.i), element(handles)),
      apply: (i) =>
        terms.forEach((term, lane) => {
          const position = place.valueAt(i) * lanes + lane;
          target.put(position, combine(target.at(position), term.valueAt(i)));
        }),
    };
  }
  const [isComputed, fixed, read] = [dice.oneIn(5), dice.below(slot), dice.below(slot)];
  return {
    target,
    text: `${text} in ${isComputed ? 'i % ' : `${fixed} of `}${slot}`,
    parameter: way === 'inout' ? ir.inout(type, { slot }) : ir.output(type, { slot }),
    build(handles) {
      const value =
        way === 'inout' ? element(handles).add(handles[name].get(read)) : element(handles);
      handles[name].set(value, isComputed ? handles.i.rem(slot) : fixed);
    },
    start(i) {
      for (let k = 0; way === 'output' && k < slot * lanes; k++)
        target.put(i * slot * lanes + k, 0);
    },
    apply: (i) =>
      terms.forEach((term, lane) => {
        const old = way === 'inout' ? target.at((i * slot + read) * lanes + lane) : -0;
        target.put(
          (i * slot + (isComputed ? i % slot : fixed)) * lanes + lane,
          term.valueAt(i) + old,
        );
      }),
  };
}

/** The same value as the workgroup's mirror image of this invocation has it, through a narrow array. */
function mirrored(term: Term<Handles>, scalar: Scalar): Term<Handles> {
  const other = (i: number): number => i + WORKGROUP - 1 - 2 * (i % WORKGROUP);
  return {
    text: `mirrored(${term.text})`,
    build(handles) {
      const tile = ir.workgroupArray(scalar as 'f16', WORKGROUP);
      const value = term.build(handles);
      tile.put(ir.localIndex(), value.to(tile.type));
      ir.barrier();
      return tile
        .at(
          ir
            .localIndex()
            .neg()
            .add(WORKGROUP - 1),
        )
        .to(value.type);
    },
    valueAt: (i) => term.valueAt(other(i)),
  };
}

export interface NarrowProgram {
  readonly text: string;
  readonly kernel: ir.TypedKernel;
  /** The bytes of each buffer that it writes, with those past the view that it was given. */
  run(engine: Engine, kernel?: ir.TypedKernel): Promise<Record<string, Uint8Array>>;
  expected(): Record<string, Uint8Array>;
}

interface Drawing {
  readonly hasWorkgroups: boolean;
  readonly count: number;
  readonly inputs: readonly Contents[];
  readonly writers: readonly Writer[];
  /** One invocation in this many leaves at once. Zero for none. */
  readonly leavers: number;
  readonly isCountOnDevice: boolean;
}

function draw(seed: number): Drawing {
  const dice = new Dice(seed);
  const hasWorkgroups = dice.oneIn(8);
  const count = hasWorkgroups ? WORKGROUP * (1 + dice.below(4)) : 1 + dice.below(37);
  const inputs = ['a', 'b'].map(
    (name) =>
      new Contents(dice, name, dice.pick(NARROW), dice.pick([1, 1, 2, 3, 4]), dice.below(45)),
  );
  let mirrors = hasWorkgroups ? 1 : 0;
  const load = (): [Kind, Term<Handles>] => {
    const source = dice.pick(inputs);
    const term = randomLoad(dice, source);
    return [source.kind, mirrors-- > 0 ? mirrored(term, source.scalar) : term];
  };
  const writers = ['x', 'y']
    .slice(dice.below(2))
    .map((name) => randomWriter(dice, name, count, load));
  const leavers = !hasWorkgroups && dice.oneIn(3) ? 2 + dice.below(4) : 0;
  return { hasWorkgroups, count, inputs, writers, leavers, isCountOnDevice: dice.oneIn(8) };
}

export function narrowProgram(seed: number): NarrowProgram {
  const { hasWorkgroups, count, inputs, writers, leavers, isCountOnDevice } = draw(seed);
  const parameters = Object.fromEntries([
    ...inputs.map(({ name, type }) => [name, ir.input(type)]),
    ...writers.map(({ target, parameter }) => [target.name, parameter]),
  ]);
  const kernel = ir.kernel(
    `narrow${seed}`,
    parameters,
    (handles, i) => {
      ir.currentTrace().isChecked = false;
      if (leavers) ir.when(i.rem(leavers).eq(1), () => ir.exit());
      for (const writer of writers) writer.build({ ...handles, i } as Handles);
    },
    hasWorkgroups ? { workgroupSize: WORKGROUP } : {},
  );
  const lines = writers.map(({ target, text }) => `${target.name}[${target.length}] ${text}`);
  return {
    kernel,
    text: [
      `${count} of`,
      ...inputs.map(({ name, type, length }) => `${name}: ${type}[${length}]`),
      ...lines,
    ].join('\n'),
    async run(engine, subject = kernel) {
      const all = [...inputs, ...writers.map(({ target }) => target)];
      const buffers = all.map((contents) => contents.upload(engine));
      const args = Object.fromEntries(
        all.map(({ name, length }, k) => [name, buffers[k].first(length)]),
      );
      const held = engine.buffer(Uint32Array.of(count));
      engine.run(subject, isCountOnDevice ? { buffer: held, max: count } : count, args);
      const reads = buffers.slice(inputs.length).map((buffer) => buffer.as('u8').read());
      for (const buffer of [held, ...buffers]) buffer.dispose();
      const bytes = await Promise.all(reads);
      return Object.fromEntries(writers.map(({ target }, k) => [target.name, bytes[k]]));
    },
    expected() {
      const fresh = draw(seed).writers;
      for (let i = 0; i < count; i++) {
        for (const writer of fresh) writer.start?.(i);
        if (i % leavers !== 1) for (const writer of fresh) writer.apply(i);
      }
      return Object.fromEntries(
        fresh.map(({ target }) => [target.name, new Uint8Array(target.bits.buffer)]),
      );
    },
  };
}
