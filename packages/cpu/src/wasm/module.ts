import { assemble, TYPE_BYTES, type Code, type ValueType } from './code.ts';
import { unsigned } from './opcodes.ts';

export interface WasmFunction {
  /** What profilers call it. */
  readonly name: string;
  readonly parameters: readonly ValueType[];
  readonly results: readonly ValueType[];
  /** Those after the parameters. */
  readonly locals: readonly ValueType[];
  readonly body: Code;
}

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTION = { custom: 0, type: 1, import: 2, function: 3, export: 7, code: 10 };
const [FUNCTION_TYPE, FUNCTION_KIND, MEMORY_KIND, FUNCTION_NAMES] = [0x60, 0, 2, 1];
const MOST_PAGES = 0x10000;

const sized = (bytes: number[]): number[] => unsigned(bytes.length).concat(bytes);
const list = (items: number[][]): number[] => unsigned(items.length).concat(...items);
const text = (name: string): number[] => sized([...new TextEncoder().encode(name)]);
const types = (all: readonly ValueType[]): number[] => sized(all.map((type) => TYPE_BYTES[type]));
const section = (id: number, bytes: number[]): number[] => [id].concat(sized(bytes));

function bodyOf({ locals, body }: WasmFunction): number[] {
  const declared = locals.flatMap((type) => [1, TYPE_BYTES[type]]);
  return sized(unsigned(locals.length).concat(declared, assemble(body)));
}

/** A module that imports `env.memory` and exports its first function as `run`. */
export function encodeModule(
  functions: readonly WasmFunction[],
  shared: boolean,
): Uint8Array<ArrayBuffer> {
  const signatures = functions.map(({ parameters, results }) =>
    [FUNCTION_TYPE].concat(types(parameters), types(results)),
  );
  const limits = shared ? [3, 0, ...unsigned(MOST_PAGES)] : [0, 0];
  const names = list(functions.map(({ name }, index) => unsigned(index).concat(text(name))));
  return new Uint8Array(
    HEADER.concat(
      section(SECTION.type, list(signatures)),
      section(SECTION.import, list([text('env').concat(text('memory'), MEMORY_KIND, limits)])),
      section(SECTION.function, list(functions.map((_, index) => unsigned(index)))),
      section(SECTION.export, list([text('run').concat(FUNCTION_KIND, 0)])),
      section(SECTION.code, list(functions.map(bodyOf))),
      section(SECTION.custom, text('name').concat(section(FUNCTION_NAMES, names))),
    ),
  );
}
