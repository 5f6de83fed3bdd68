/** What the passes that make one kernel from another have in common. */
import { currentTrace } from '../builder/trace.ts';
import { define, Value } from '../builder/value.ts';
import type {
  Block,
  BufferMemory,
  Builtin,
  Kernel,
  Operand,
  Reference,
  Statement,
} from '../nodes.ts';
import { traceBeside } from '../passes/rewrite.ts';
import { tidy } from '../passes/simplify.ts';
import { lanesOf, wordsOf, type NumericType } from '../types.ts';
import { mapBlocks } from '../walk.ts';

export type Word = Value<'u32'>;

/** An index that is out of range in every memory. */
export const NOWHERE = 0xffffffff;

/** Only running its invocations one after another can give this kernel's result. */
export class NeedsSequence extends Error {
  readonly at: string | undefined;

  constructor(reason: string, at?: string) {
    super(reason);
    this.at = at;
  }
}

/** Adds what takes a statement's place, and gives a `let`'s new value. Nothing keeps the statement. */
export type Replacer = (statement: Statement) => Value | 'replaced' | undefined;

/** Adds a block to the trace. Unlike `rewriteInto`, it shows the very statements, and keeps their ids. */
export function addReplaced(block: Block, replace: Replacer): void {
  const trace = currentTrace();
  for (const statement of block) {
    const answer = replace(statement);
    if (answer === undefined)
      trace.add(mapBlocks(statement, (inner) => trace.block(() => addReplaced(inner, replace))));
    else if (answer !== 'replaced' && statement.kind === 'let') alias(statement.result, answer);
  }
}

export function alias(result: Reference, value: Value): void {
  const lanes = Array.from({ length: lanesOf(result.type) }, (_, lane) => lane);
  const expression = { kind: 'shuffle', args: [value.operand()], lanes } as const;
  currentTrace().add({ kind: 'let', result, expression });
}

/** A kernel like `source`, with the body that `write` adds and the declarations that it leaves. */
export function derive(source: Kernel, write: () => void): Kernel {
  const trace = traceBeside(source.name, source.body);
  trace.uniforms.push(...source.uniforms);
  trace.memories.push(...source.memories);
  const body = trace.block(write);
  return tidy({ ...source, uniforms: trace.uniforms, memories: trace.memories, body });
}

/** A name that no uniform or memory of a kernel has, nor any of `others`. */
export function freeNameIn(kernel: Kernel, name: string, others: readonly string[] = []): string {
  const taken = [...[...kernel.uniforms, ...kernel.memories].map((each) => each.name), ...others];
  let free = name;
  for (let suffix = 2; taken.includes(free); suffix++) free = `${name}${suffix}`;
  return free;
}

export function declareBuffer(
  name: string,
  role: { access: 'input' | 'storage' } | { access: 'output' | 'inout'; slot: number },
  type: NumericType = 'u32',
  stride: number = wordsOf(type),
): void {
  currentTrace().memories.push({ space: 'buffer', name, type, stride, ...role });
}

export function asInput({ name, type, stride }: BufferMemory): BufferMemory {
  return { space: 'buffer', access: 'input', name, type, stride };
}

export const builtinWord = (builtin: Builtin): Word => define('u32', { kind: 'builtin', builtin });

export const lengthOf = (memory: string): Word => define('u32', { kind: 'length', memory });

export function loadWord(memory: string, index: Word, offset = 0): Word {
  return define('u32', { kind: 'load', memory, index: index.operand(), offset });
}

export function storeValue(memory: string, index: Word, value: Value, offset = 0): void {
  const operands = { index: index.operand(), value: value.operand() };
  currentTrace().add({ kind: 'store', memory, offset, ...operands });
}

/** A value's words, unsigned. */
export function laneWords(value: Value): Word[] {
  const word = value as Word;
  if (wordsOf(value.type) > 4) return value.lanes().flatMap(laneWords);
  return (value.type.startsWith('bool') ? word.to('u32') : word.bitcast('u32')).lanes();
}

export function memoryOf(statement: Statement): string | undefined {
  const holder = statement.kind === 'let' ? statement.expression : statement;
  return 'memory' in holder ? holder.memory : undefined;
}

/** The memory that a statement changes, if it changes one. */
export function writtenBy(statement: Statement): string | undefined {
  if (statement.kind === 'store' || statement.kind === 'emit') return statement.memory;
  const expression = statement.kind === 'let' ? statement.expression : undefined;
  return expression?.kind === 'atomic' && expression.op !== 'load' ? expression.memory : undefined;
}

export const wordOf = (operand: Operand): Word => new Value(operand);
