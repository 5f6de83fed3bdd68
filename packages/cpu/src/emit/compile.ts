import type { Kernel, Routine } from '@isobit/ir';
import { Flattener } from '../program/flatten.ts';
import { optimise } from '../program/optimise.ts';
import { programOf, type Program } from '../program/program.ts';
import { Ids, type Step } from '../program/steps.ts';
import { get, op, when } from '../wasm/code.ts';
import { encodeModule, type WasmFunction } from '../wasm/module.ts';
import { Emitter } from './emitter.ts';
import { FRAME, layOutFrame } from './frame.ts';
import { Locals, valueTypeOf } from './locals.ts';

/** Every module exports `run(frame, first, end)`. */
export const RUN_PARAMETERS = ['i32', 'i32', 'i32'] as const;
export const [FIRST, END] = [FRAME + 1, FRAME + 2];

export interface CompileOptions {
  readonly isShared: boolean;
  /** Whether several threads run it at once. If not, atomics are plain loads and stores. */
  readonly isThreaded: boolean;
}

export interface Compiled {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly frameBytes: number;
}

export function compile(program: Program, { isShared, isThreaded }: CompileOptions): Compiled {
  const called: Routine[] = [];
  const indexOf = (routine: Routine): number => called.indexOf(routine) + 1 || called.push(routine);

  const locals = new Locals(RUN_PARAMETERS);
  const frame = layOutFrame(program, locals, isThreaded);
  const emitter = new Emitter(locals, frame.extents, indexOf, program.localArrays);
  emitter.bind(program.first, FIRST);
  emitter.bind(program.end, END);
  const body = when(op('i32.lt_u', get(FIRST), get(END)), [
    frame.prologue,
    emitter.steps(program.body),
  ]);
  const functions: WasmFunction[] = [
    {
      name: program.kernel.name,
      parameters: RUN_PARAMETERS,
      results: [],
      locals: locals.types.slice(RUN_PARAMETERS.length),
      body,
    },
  ];
  for (const routine of called) functions.push(compileRoutine(routine, program, indexOf));
  return { bytes: encodeModule(functions, isShared), frameBytes: frame.bytes };
}

function compileRoutine(
  routine: Routine,
  { kernel, inlined }: Program,
  indexOf: (routine: Routine) => number,
): WasmFunction {
  const ids = new Ids();
  const args = routine.parameters.map(({ type }) => ids.fresh(type));
  const steps: Step[] = [];
  const result = new Flattener({ kernel, ids, inlined }).routine(routine, args, steps);

  const parameters = args.map(({ type }) => valueTypeOf(type));
  const locals = new Locals(parameters);
  const emitter = new Emitter(locals, new Map(), indexOf);
  args.forEach((arg, local) => emitter.bind(arg, local));
  const body = [emitter.steps(steps), emitter.operand(result)];
  const results = [valueTypeOf(routine.result)];
  return { name: routine.name, parameters, results, locals: locals.types.slice(args.length), body };
}

/** The module that a lowered kernel runs as, on several threads that share their memory. */
export function compileToWasm(kernel: Kernel): Uint8Array<ArrayBuffer> {
  return compile(optimise(programOf(kernel), 'full'), { isShared: true, isThreaded: true }).bytes;
}
