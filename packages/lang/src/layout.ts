/**
 * How to hold any of several values in the same few kernel values, so that a condition, a loop or an
 * index can choose among them. Objects and arrays are held member by member.
 */
import {
  coerce,
  fail,
  Handle,
  lanesOf,
  scalarOf,
  vectorOf,
  type Scalar,
  type Type,
  type Value,
} from '@isobit/ir';
import {
  factsOf,
  formOf,
  isIntegerForm,
  isLong,
  isLongForm,
  isObject,
  isValue,
  isWeak,
  joinForms,
  note,
  withFacts,
  withMoreFacts,
  type Flag,
  type Form,
  type Num,
  type Undecided,
} from './facts.ts';
import { flagValue } from './flags.ts';
import { inForm, negativeOf, wordOf } from './integers.ts';
import { toLong, type LongScalar } from './longs.ts';
import {
  describe,
  numberOf,
  precisionOf,
  preferInteger,
  spread,
  toFloat,
  type Precision,
} from './numbers.ts';
import { currentSession } from './session.ts';

/** Stands for no value at all, as before a function's first `return`. */
export const UNSET = Symbol('unset');

/** Deeper than any record of numbers, and an end to one that refers to itself. */
const DEEPEST = 8;

/** Marks the objects that `views.ts` makes. */
export const VIEW = Symbol('view');

const copies = new WeakSet<object>();

/** Whether a kernel value chose this object, which is then no longer any of the candidates. */
export const isCopy = (given: object): boolean => copies.has(given) || VIEW in given;
export const adoptCopy = (given: object): boolean => copies.delete(given);

const isNumeric = (given: unknown): given is Num | bigint | boolean =>
  isValue(given) || ['number', 'bigint', 'boolean'].includes(typeof given);

export const hasMembers = (given: unknown): given is Record<string, unknown> =>
  isObject(given) &&
  !isValue(given) &&
  !(given instanceof Handle) &&
  (Array.isArray(given) || Object.prototype.toString.call(given) === '[object Object]');

export const keysOf = (record: object): string[] =>
  Array.isArray(record) ? Array.from(record.keys(), String) : Object.keys(record);

export class Layout implements Undecided {
  /** Whether it is a variable's, whose type lasts from one attempt to the next. */
  readonly #isLasting: boolean;
  #kind: 'unset' | 'number' | 'record' | 'host' | 'conflict' = 'unset';
  #missing: { value: null | undefined } | undefined;
  /** One of the values, to name in an error and to stand for all that are the same. */
  #sample: unknown;
  #sampleAttempt = -1;
  #problem = '';

  #form: Form = 'bool';
  #lanes = 1;
  #isWeak = true;
  #isInteger = false;
  /** The longest kernel float that it has held. */
  #precision: Precision | undefined;
  #hasNegativeLiteral = false;
  readonly #origins = new Set<Undecided>();
  readonly #members = new Map<string, Layout>();

  constructor(isLasting: boolean) {
    this.#isLasting = isLasting;
  }

  makeInteger(): void {
    if (!this.#isInteger) this.#isInteger = currentSession().isStale = true;
  }

  /** Makes room for `value`, and says whether that changed anything. */
  absorb(value: unknown, depth = 0): boolean {
    if (value === UNSET || this.#kind === 'conflict') return false;
    const { optional } = factsOf(value);
    if (value === null || value === undefined) return this.#allowMissing(value);
    const isChanged = optional ? this.#allowMissing(optional.missing) : false;
    const kind = isNumeric(value)
      ? 'number'
      : hasMembers(value) && depth < DEEPEST
        ? 'record'
        : 'host';
    const isFirst = this.#kind === 'unset';
    const { attempt } = currentSession();
    if (isFirst) this.#kind = kind;
    if (kind !== this.#kind) return this.#conflict(value);
    if (this.#sampleAttempt !== attempt) [this.#sample, this.#sampleAttempt] = [value, attempt];
    if (kind === 'number') return this.#absorbNumber(value as Num) || isFirst || isChanged;
    if (kind === 'record') return this.#absorbRecord(value, isFirst, depth) || isFirst || isChanged;
    return value === this.#sample ? isFirst || isChanged : this.#conflict(value);
  }

  #allowMissing(value: null | undefined): boolean {
    if (this.#missing)
      return this.#missing.value !== value && this.#conflict(value, this.#missing.value);
    this.#missing = { value };
    return true;
  }

  #conflict(value: unknown, ...other: unknown[]): true {
    const { place, file } = currentSession();
    const [a, b] = [other.length > 0 ? other[0] : this.#sample, value].map(describe);
    this.#kind = 'conflict';
    this.#problem = `a kernel value chooses between ${a} and ${a === b ? 'another' : b}${this.#isLasting ? ` at ${file}:${place}` : ''}. It can choose among numbers, vectors, and objects or arrays of those with one shape. Move the choice to where these are used`;
    return true;
  }

  #absorbNumber(given: Num | bigint | boolean): boolean {
    const value = typeof given === 'bigint' ? numberOf(given) : given;
    const { origins } = factsOf(value);
    const lanes = isValue(value) ? lanesOf(value.type) : 1;
    if (lanes > 1 && this.#lanes > 1 && lanes !== this.#lanes) return this.#conflict(value);
    const before = [this.#form, this.#lanes, this.#isWeak, this.#precision].join();
    const wasLong = isLongForm(this.#form);
    // What an undecided number needs as an integer shows once it is one.
    this.#form = joinForms(this.#form, origins ? 'small' : formOf(value));
    if (isValue(value) && value.type[0] === 'f' && !origins && this.#precision !== 'f64')
      this.#precision = precisionOf([value]);
    this.#hasNegativeLiteral ||= typeof given === 'bigint' && given < 0n;
    const losesSign = this.#hasNegativeLiteral && this.#form === 'u64';
    if (losesSign || ((wasLong || isLong(value)) && !isLongForm(this.#form)))
      return this.#conflict(given);
    this.#lanes = Math.max(this.#lanes, lanes);
    if (this.#lanes > 1 && this.#form === 'wide') this.#form = 'i32';
    this.#isWeak &&= isWeak(value) || formOf(value) === 'bool';
    if (!this.#isLasting) for (const origin of origins ?? []) this.#origins.add(origin);
    return before !== [this.#form, this.#lanes, this.#isWeak, this.#precision].join();
  }

  #absorbRecord(value: object, isFirst: boolean, depth: number): boolean {
    const [sample, keys] = [this.#sample as object, keysOf(value)];
    const isAlike =
      Object.getPrototypeOf(sample) === Object.getPrototypeOf(value) &&
      (isFirst || !Array.isArray(value) || value.length === this.#members.size);
    if (!isAlike) return this.#conflict(value);
    let isChanged = false;
    for (const key of new Set([...this.#members.keys(), ...keys])) {
      let member = this.#members.get(key);
      if (!member) {
        this.#members.set(key, (member = new Layout(this.#isLasting)));
        if (!isFirst) member.absorb(undefined);
      }
      if (member.absorb((value as Record<string, unknown>)[key], depth + 1)) isChanged = true;
    }
    return isChanged;
  }

  get #isUndecided(): boolean {
    const hasNoUse = this.#isLasting ? !this.#isInteger : this.#origins.size > 0;
    return this.#isWeak && isIntegerForm(this.#form) && hasNoUse;
  }

  get #type(): Type {
    const form = this.#isUndecided ? 'float' : this.#form;
    const integer = form === 'i32' ? 'i32' : 'u32';
    const float = this.#precision ?? precisionOf([]);
    const scalar =
      form === 'bool' || isLongForm(form)
        ? (form as Scalar)
        : isIntegerForm(form)
          ? integer
          : float;
    return vectorOf(scalar, this.#lanes);
  }

  get #isWide(): boolean {
    return this.#form === 'wide' && !this.#isUndecided;
  }

  get #isOptional(): boolean {
    return !!this.#missing && this.#kind !== 'unset' && this.#kind !== 'conflict';
  }

  /** The kernel values that hold `value`, which it has absorbed. */
  split(value: unknown, leaves: Value[] = []): Value[] {
    const isAbsent = value === null || value === undefined || value === UNSET;
    if (this.#isOptional) leaves.push(flagValue(factsOf(value).optional?.exists ?? !isAbsent));
    if (this.#kind === 'record') {
      for (const [key, member] of this.#members)
        member.split(isAbsent ? UNSET : (value as Record<string, unknown>)[key], leaves);
    }
    if (this.#kind !== 'number') return leaves;
    const type = this.#type;
    if (type.startsWith('bool'))
      return (leaves.push(coerce(type, !isAbsent && (value as Flag))), leaves);
    const isFloat = type[0] === 'f';
    const number = isAbsent ? (isFloat && value === undefined ? NaN : 0) : numberOf(value);
    const whole = isFloat ? number : preferInteger(number);
    const scalar = isFloat
      ? toFloat(number, scalarOf(type) as Precision)
      : isLongForm(this.#form)
        ? toLong(whole, this.#form as LongScalar)
        : wordOf(whole).to(this.#form === 'i32' ? 'i32' : 'u32');
    leaves.push(spread(scalar, this.#lanes));
    if (this.#isWide) leaves.push(flagValue(negativeOf(whole)));
    return leaves;
  }

  /** The value that the next of `leaves` hold. It takes them off the list. */
  join(leaves: Value[]): unknown {
    if (this.#kind === 'conflict') fail(this.#problem);
    if (this.#kind === 'unset') return this.#missing?.value;
    const optional = this.#isOptional
      ? { exists: leaves.shift() as Value<'bool'>, missing: this.#missing!.value }
      : undefined;
    if (this.#kind === 'number') return withMoreFacts(this.#joinNumber(leaves), { optional });
    if (this.#kind === 'host') {
      if (!optional) return this.#sample;
      fail(
        `a kernel value decides whether this is ${describe(this.#sample)} or ${optional.missing}`,
      );
    }
    const record = Array.isArray(this.#sample)
      ? []
      : Object.create(Object.getPrototypeOf(this.#sample));
    for (const [key, member] of this.#members) {
      // A member that cannot be chosen matters only if it is read.
      if (member.#kind === 'conflict')
        Object.defineProperty(record, key, { get: () => member.join([]), enumerable: true });
      else record[key] = member.join(leaves);
    }
    copies.add(record);
    return note(record, { optional });
  }

  #joinNumber(leaves: Value[]): Value {
    const leaf = leaves.shift()!;
    if (this.#isUndecided) {
      const origins = this.#isLasting ? [this] : [...this.#origins];
      return withFacts(leaf, { form: 'whole', isWeak: true, origins });
    }
    const number = this.#isWide ? inForm('wide', leaf, leaves.shift() as Flag) : leaf;
    const isWeak = this.#isWeak && isIntegerForm(this.#form);
    return withFacts(number, { ...factsOf(number), form: this.#form, isWeak });
  }
}
