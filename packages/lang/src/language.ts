/** What the builder asks of marked code: conversions, a body's result, and whether to build again. */
import {
  coerce,
  construct,
  currentTrace,
  fail,
  isNarrow,
  isTracing,
  isWide,
  lanesOf,
  scalarOf,
  type AnyLike,
  type Language,
  type Type,
  type Value,
} from '@isobit/ir';
import { branch, present } from './branches.ts';
import { keepsTypes } from './calls.ts';
import { factsOf, formOf, isIntegerForm, isValue, withFacts } from './facts.ts';
import { extreme, wordOf } from './integers.ts';
import { hasMembers } from './layout.ts';
import { checkInteger, toLong } from './longs.ts';
import {
  convert,
  numberOf,
  precisionOf,
  preferInteger,
  toFloat,
  toInteger,
  toWhole,
} from './numbers.ts';
import { mirrorOutputsRead } from './read-outputs.ts';
import { plainSession, Session } from './session.ts';
import { isStoring, store } from './storing.ts';

class TracedSession extends Session implements Language {
  #isDelivering = false;

  get #isActive(): boolean {
    return this.frames.length > 0 || this.#isDelivering;
  }

  get location(): string | undefined {
    return this.#isActive ? `${this.file}:${this.place}` : undefined;
  }

  adapt(type: Type, given: AnyLike): AnyLike {
    const scalar = scalarOf(type);
    if (this.#isActive && Array.isArray(given) && lanesOf(type) > 1)
      return construct(
        type,
        given.map((lane) => coerce(scalar, lane)),
      );
    const isNumeric = isValue(given) || ['number', 'bigint', 'boolean'].includes(typeof given);
    if (!this.#isActive || !isNumeric || scalar === 'bool') return given;
    if (
      isValue(given) &&
      (scalarOf(given.type) === scalar || ![1, lanesOf(type)].includes(lanesOf(given.type)))
    )
      return given;
    const number = numberOf(given);
    // Only a store rounds a double unasked, as a Float32Array does.
    if (scalar === 'f32' && isValue(number) && isWide(number.type) && !isStoring())
      fail(`expected ${type} but got ${number.type}. Round it with ${type}()`);
    if (scalar === 'f32' || scalar === 'f64') return toFloat(number, scalar);
    if (scalar === 'f16') return toFloat(number).to(scalar);
    if (scalar === 'i64' || scalar === 'u64') {
      const whole = preferInteger(number);
      return toLong(
        isValue(whole) && formOf(whole) === 'whole' ? whole : checkInteger(whole),
        scalar,
      );
    }
    if (typeof number === 'number' && !isStoring()) return number;
    const isVector = isValue(number) && lanesOf(number.type) > 1;
    if (isVector && !isIntegerForm(formOf(number)) && !isStoring()) return given;
    const whole = isStoring() ? toInteger(number) : toWhole(number, 'this value');
    if (keepsTypes() && formOf(whole) !== 'small') return given;
    return typeof whole === 'number' ? convert(scalar, whole) : wordOf(whole).to(scalar);
  }

  /** Bytes and shorts are in the range of an `i32`, so even their vectors can go below zero. */
  loaded<V>(type: Type, value: V): V {
    if (!this.#isActive || !isNarrow(type) || type[0] !== 'u' || !isValue(value)) return value;
    return (lanesOf(value.type) > 1 ? value.to('i32') : withFacts(value, { form: 'small' })) as V;
  }

  nearestWord<V>(value: V): V {
    if (!isValue(value) || formOf(value) !== 'wide') return value;
    const within = extreme('min', extreme('max', value, -0x80000000), 0x7fffffff);
    return wordOf(within).to('i32') as V;
  }

  #deliver<R>(write: () => R): R {
    const trace = this.trace!;
    const firstId = trace.nextId;
    if (this.region.scope !== trace.scope) this.begin(trace);
    this.#isDelivering = true;
    try {
      return write();
    } finally {
      this.#isDelivering = false;
      for (let id = firstId; id < trace.nextId; id++) trace.incidental.add(id);
    }
  }

  /** Some paths may have left an output out, or a member of one, and then it stays as it is. */
  #setParts(value: unknown, write: (part: unknown) => void): void {
    const { optional } = factsOf(value);
    if (optional) branch(this, optional.exists, () => void this.#setParts(present(value), write));
    else if (hasMembers(value) && Object.getPrototypeOf(value) === Object.prototype) {
      for (const [key, member] of Object.entries(value))
        this.#setParts(member, (part) => write({ [key]: part }));
    } else write(value);
  }

  setOutputs(returned: unknown, write: (outputs: unknown) => void): void {
    this.#deliver(() => store(() => this.#setParts(returned, write)));
    mirrorOutputsRead(this.trace!);
  }

  resultOf(returned: unknown): Value {
    return this.#deliver(() => {
      if (isValue(returned)) return returned;
      if (typeof returned === 'boolean') return convert('bool', returned);
      if (typeof returned === 'number') return convert(precisionOf([]), returned);
      if (typeof returned === 'bigint') return numberOf(returned) as Value;
      return fail('a fn() returns one number or vector. For more, use a plain marked function');
    });
  }
}

/** The session of the kernel that is being built, now at `place`. */
export function at(place: string): Session {
  let session = plainSession;
  if (isTracing()) {
    const trace = currentTrace();
    session = (trace.language ??= new TracedSession()) as TracedSession;
    if (session.trace !== trace) session.begin(trace);
  }
  session.place = place;
  return session;
}
