import {
  construct,
  isNarrow,
  isWide,
  lanesOf,
  scalarOf,
  vectorOf,
  wordsOf,
  type Memory,
  type Scalar,
  type Type,
  type Value,
  type Variable,
} from '@isobit/ir';
import { Dice, scramble } from '../dice.ts';
import { drawLiteral, scalarsFor } from './data.ts';

interface Entry {
  readonly value: Value;
  /** Stays the same when other steps are removed. */
  readonly tag: number;
  readonly variable?: Variable<Type>;
  readonly spare?: boolean;
  used: boolean;
}

/** What a step may do where it stands. */
export interface Setting {
  /** None inside a function. */
  readonly memories: readonly Memory[];
  readonly lanes: readonly number[];
  readonly wide?: boolean;
  /** A hash of every value that nothing else used, so that none is dead code. */
  readonly trail: Variable<'u32'>;
  /** How many emits have been made, so that none passes the bound. */
  readonly emitted?: Variable<'u32'>;
  /** Leaves the kernel or function. Absent where that would miss a barrier. */
  readonly leave?: () => void;
  readonly inLoop: boolean;
  /** Whether the whole workgroup gets here. */
  readonly together: boolean;
  /** Whether it is in a loop that may hold a meeting. */
  readonly repeatsPhases?: boolean;
  /** The program's, for choices that all its steps make alike. */
  readonly seed: number;
  readonly made: { scatters: number };
}

const SCALARS: readonly Scalar[] = ['f32', 'f32', 'i32', 'u32', 'u32', 'bool'];

export function wordsIn(value: Value): Value<'u32'>[] {
  if (wordsOf(value.type) > 4) return value.lanes().flatMap(wordsIn);
  const typed = value as Value<'u32'>;
  const words = scalarOf(value.type) === 'bool' ? typed.to('u32') : typed.bitcast('u32');
  return words.type === 'u32' ? [words] : words.lanes();
}

/** The values that the steps of one block can use. */
export class Scope {
  readonly setting: Setting;
  /** The current step's. */
  dice: Dice;
  readonly #entries: Entry[];
  readonly #inherited: number;

  constructor(setting: Setting, seed: number, entries: readonly Entry[] = []) {
    this.setting = setting;
    this.dice = new Dice(seed);
    this.#entries = [...entries];
    this.#inherited = entries.length;
  }

  nested(changes: Partial<Setting>): Scope {
    return new Scope({ ...this.setting, ...changes }, this.dice.word(), this.#entries);
  }

  /** Offers a value to later steps. A `spare` one may go unused. */
  add(value: Value, { spare = false } = {}): void {
    this.#entries.push({ value, tag: this.dice.word(), spare, used: spare });
  }

  addVariable(variable: Variable<Type>): void {
    const tag = this.dice.word();
    this.#entries.push({ value: variable, variable, tag, used: false });
  }

  /** Those of `scalars` that the program may use. */
  allowed(scalars: readonly Scalar[]): Scalar[] {
    return scalars.filter((scalar) => !isNarrow(scalar) && (this.setting.wide || !isWide(scalar)));
  }

  drawType(scalars: readonly Scalar[] = scalarsFor(SCALARS, this.setting.wide)): Type {
    return vectorOf(this.dice.pick(this.allowed(scalars)), this.dice.pick(this.setting.lanes));
  }

  /** A value of this type: a literal, an earlier result, or one put together from others. */
  pick<T extends Type>(type: T): Value<T> {
    return this.#pick(type) as Value<T>;
  }

  #pick(type: Type): Value {
    const dice = new Dice(this.dice.word());
    if (dice.oneIn(7)) return drawLiteral(dice, type);
    const scalar = scalarOf(type);
    const entry =
      this.#choose(dice, ({ value }) => value.type === type) ??
      this.#choose(dice, ({ value }) => scalarOf(value.type) === scalar) ??
      this.#choose(dice, () => true)!;
    const { value } = entry;
    const isWhole = value.type === type;
    entry.used ||= isWhole && !entry.variable && !dice.oneIn(4);
    if (isWhole) return entry.variable?.get() ?? value;

    const lanes = Array.from({ length: lanesOf(type) }, () => dice.below(lanesOf(value.type)));
    const parts = lanes.map((lane): Value => (lanesOf(value.type) > 1 ? value.lane(lane) : value));
    const converted = parts.map((part) =>
      scalar === 'bool' ? part.to('u32').and(2).eq(0) : part.to(scalar),
    );
    return construct(type, converted);
  }

  pickVariable(): Variable<Type> | undefined {
    return this.#choose(this.dice, ({ variable }) => variable !== undefined)?.variable;
  }

  /** Hashes the block's unused values into the trail. */
  close(): void {
    const { trail } = this.setting;
    for (const { value, used } of this.#entries.slice(this.#inherited)) {
      if (used) continue;
      const lanes = wordsIn(value);
      trail.set(lanes.reduce((hash, lane) => hash.mul(31).add(lane), trail.xor(trail.shr(15))));
    }
  }

  /** Ranks by a hash of each tag, so that shrinking away other steps does not change the choice. */
  #choose(dice: Dice, fits: (entry: Entry) => boolean): Entry | undefined {
    const salt = dice.word();
    // Results are preferred to what was given, so that expressions grow deep.
    const rank = ({ tag, spare }: Entry): number => scramble(salt, tag) * (spare ? 3 : 1);
    return this.#entries.filter(fits).toSorted((a, b) => rank(a) - rank(b))[0];
  }
}
