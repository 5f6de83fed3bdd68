import { assemble, TYPE_BYTES, type Code, type ValueType } from './code.ts';
import { bytes, unsigned, type Bytes } from './opcodes.ts';

export interface WasmFunction {
  /** What profilers call it. */
  readonly name: string;
  readonly parameters: readonly ValueType[];
  readonly results: readonly ValueType[];
  /** Those after the parameters. */
  readonly locals: readonly ValueType[];
  readonly body: Code;
}

const HEADER = bytes(0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
const SECTION = { custom: 0, type: 1, import: 2, function: 3, export: 7, code: 10 };
const [FUNCTION_TYPE, FUNCTION_KIND, MEMORY_KIND, FUNCTION_NAMES] = [0x60, 0, 2, 1];
const MOST_PAGES = 0x10000;

const sized = (content: Bytes): Bytes => unsigned(content.length) + content;
const list = (items: readonly Bytes[]): Bytes => unsigned(items.length) + items.join('');
const text = (name: string): Bytes =>
  list(Array.from(new TextEncoder().encode(name), (byte) => bytes(byte)));
const types = (all: readonly ValueType[]): Bytes =>
  list(all.map((type) => bytes(TYPE_BYTES[type])));
const section = (id: number, content: Bytes): Bytes => bytes(id) + sized(content);

function bodyOf({ locals, body }: WasmFunction): Bytes {
  return sized(list(locals.map((type) => bytes(1, TYPE_BYTES[type]))) + assemble(body));
}

function arrayOf(content: Bytes): Uint8Array<ArrayBuffer> {
  const array = new Uint8Array(content.length);
  for (let k = 0; k < array.length; k++) array[k] = content.charCodeAt(k);
  return array;
}

function importsOf(shared: boolean): Bytes {
  const limits = shared ? bytes(3, 0) + unsigned(MOST_PAGES) : bytes(0, 0);
  return section(
    SECTION.import,
    list([text('env') + text('memory') + bytes(MEMORY_KIND) + limits]),
  );
}

/** A module that imports `env.memory` and exports its first function as `run`. */
export function encodeModule(
  functions: readonly WasmFunction[],
  shared: boolean,
): Uint8Array<ArrayBuffer> {
  const signatures = functions.map(
    ({ parameters, results }) => bytes(FUNCTION_TYPE) + types(parameters) + types(results),
  );
  const names = list(functions.map(({ name }, index) => unsigned(index) + text(name)));
  const sections = [
    section(SECTION.type, list(signatures)),
    importsOf(shared),
    section(SECTION.function, list(functions.map((_, index) => unsigned(index)))),
    section(SECTION.export, list([text('run') + bytes(FUNCTION_KIND, 0)])),
    section(SECTION.code, list(functions.map(bodyOf))),
    section(SECTION.custom, text('name') + section(FUNCTION_NAMES, names)),
  ];
  return arrayOf([HEADER, ...sections].join(''));
}

/** The same code, for a memory that one thread has to itself. */
export function withUnsharedMemory(module: Uint8Array): Uint8Array<ArrayBuffer> {
  const [shared, own] = [true, false].map((each) => arrayOf(importsOf(each)));
  const start = module.findIndex((_, at) => shared.every((byte, k) => module[at + k] === byte));
  const changed = new Uint8Array(module.length - shared.length + own.length);
  changed.set(module.subarray(0, start));
  changed.set(own, start);
  changed.set(module.subarray(start + shared.length), start + own.length);
  return changed;
}
