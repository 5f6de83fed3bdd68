import { localArraysOf, type Kernel, type Routine } from '@isobit/ir';
import { optimise } from '../optimise/optimise.ts';
import { get, op, when } from '../wasm/code.ts';
import { encodeModule, type WasmFunction } from '../wasm/module.ts';
import { END, FIRST, layOutFrame } from './frame.ts';
import { Locals, valueTypeOf } from './locals.ts';
import { ScalarEmitter, type Surroundings } from './scalar-emitter.ts';
import { VectorEmitter } from './vector-emitter.ts';

/** Every module exports `run(frame, first, end)`. */
export const RUN_PARAMETERS = ['i32', 'i32', 'i32'] as const;

export interface CompileOptions {
  readonly isShared: boolean;
  /** Whether several threads run it at once. If not, atomics are plain loads and stores. */
  readonly isThreaded: boolean;
}

export interface Compiled {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly frameBytes: number;
}

/** Takes what `taskOf` or `optimise` gives. */
export function compile(task: Kernel, { isShared, isThreaded }: CompileOptions): Compiled {
  const called: Routine[] = [];
  const locals = new Locals(RUN_PARAMETERS);
  const frame = layOutFrame(task, locals, isThreaded);
  const surroundings: Surroundings = {
    task,
    extents: frame.extents,
    indexOf: (routine) => called.indexOf(routine) + 1 || called.push(routine),
    vectorBody: (scalar, loop) =>
      new VectorEmitter(scalar, loop, localArraysOf(task)).block(loop.body),
  };
  const body = when(op('i32.lt_u', get(FIRST), get(END)), [
    frame.prologue,
    new ScalarEmitter(locals, surroundings).block(task.body),
  ]);
  const functions: WasmFunction[] = [
    {
      name: task.name,
      parameters: RUN_PARAMETERS,
      results: [],
      locals: locals.types.slice(RUN_PARAMETERS.length),
      body,
    },
  ];
  for (const routine of called) functions.push(compileRoutine(routine, surroundings));
  return { bytes: encodeModule(functions, isShared), frameBytes: frame.bytes };
}

function compileRoutine(routine: Routine, surroundings: Surroundings): WasmFunction {
  const parameters = routine.parameters.map(({ type }) => valueTypeOf(type));
  const locals = new Locals(parameters);
  const emitter = new ScalarEmitter(locals, surroundings);
  routine.parameters.forEach((parameter, local) => emitter.bind(parameter, local));
  const body = emitter.block(routine.body);
  const results = [valueTypeOf(routine.result)];
  return {
    name: routine.name,
    parameters,
    results,
    locals: locals.types.slice(parameters.length),
    body,
  };
}

/** The module that a lowered kernel runs as, on several threads that share their memory. */
export function compileToWasm(kernel: Kernel): Uint8Array<ArrayBuffer> {
  return compile(optimise(kernel, 'full'), { isShared: true, isThreaded: true }).bytes;
}
