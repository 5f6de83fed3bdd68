import { checkOptionNames } from '../check-options.ts';
import type { Routine } from '../nodes.ts';
import type { Op } from '../ops.ts';
import type { Type } from '../types.ts';
import { traceChecked } from './checked-trace.ts';
import { exit } from './control.ts';
import { fail } from './trace.ts';
import { coerce, define, typeOf, Value, type Like, type TypeLike } from './value.ts';

export type Types = readonly TypeLike<Type>[];
export type TypeIn<L> = L extends TypeLike<infer T> ? T : never;
export type FunctionParameters<P extends Types> = { [K in keyof P]: Value<TypeIn<P[K]>> };
export type FunctionArguments<P extends Types> = { [K in keyof P]: Like<TypeIn<P[K]>> };

export interface FunctionOptions {
  /** What the generated shaders call the parameters. */
  readonly names?: readonly string[];
  /** The driver's approximation, or a cheaper body, which fast mode may use instead. */
  readonly fast?: Op | ((...parameters: never[]) => Value);
  /** As for `kernel`. */
  readonly normalFloats?: boolean;
  /** @internal */
  readonly guarded?: boolean;
}

/**
 * A pure function that stays a function in the generated code. A plain JavaScript function works
 * in a kernel too, and is expanded at each call.
 */
export function fn<const P extends Types, R extends Type>(
  name: string,
  parameterTypes: P,
  body: (...parameters: FunctionParameters<P>) => Value<R>,
  options: FunctionOptions = {},
): (...args: FunctionArguments<P>) => Value<R> {
  checkOptionNames('fn', options, ['names', 'fast', 'normalFloats', 'guarded']);
  let routine: Routine | undefined;
  let building = false;
  return (...args) => {
    if (building) fail(`function "${name}" calls itself, which no GPU allows`);
    building = true;
    try {
      routine ??= traceRoutine(
        name,
        parameterTypes,
        body as (...values: Value[]) => Value,
        options,
      );
    } finally {
      building = false;
    }
    if (args.length !== parameterTypes.length) {
      fail(`function "${name}" takes ${parameterTypes.length} arguments but got ${args.length}`);
    }
    const operands = routine.parameters.map(({ type }, k) => coerce(type, args[k]).operand());
    return define(routine.result as R, { kind: 'call', routine, args: operands });
  };
}

function traceRoutine(
  name: string,
  types: Types,
  body: (...values: Value[]) => Value,
  { names, fast, normalFloats, guarded }: FunctionOptions,
): Routine {
  let result!: Value;
  const traced = traceChecked(name, body, (trace) => {
    const references = types.map((type) => trace.reference(typeOf(type)));
    result = body(...references.map((reference) => new Value(reference, trace.scope)));
    if (trace.language) result = trace.language.resultOf(result) as Value;
    if (!(result instanceof Value)) fail('a function must return a typed value');
    if (trace.memories.length > 0)
      fail('a function cannot declare arrays; use a plain JavaScript function');
    exit(result);
    return references;
  });
  const parameters = traced.parameters.map((reference, k) => ({
    ...reference,
    name: names?.[k] ?? 'abcdefgh'[k] ?? 'p',
  }));
  const cheaper =
    typeof fast === 'function' ? traceRoutine(name, types, fast as typeof body, { names }) : fast;
  return {
    name,
    parameters,
    result: result.type,
    body: traced.body,
    fast: cheaper,
    normalFloats,
    guarded,
  };
}
