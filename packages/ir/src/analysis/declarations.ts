import type { Kernel, Memory } from '../nodes.ts';
import { isType, scalarOf, wordsOf } from '../types.ts';

/** What every WebGPU implementation allows a function's variables. */
const MOST_LOCAL_BYTES = 8192;
/** Fragment passes recompute an invocation for each texel that it writes. */
const MOST_SLOT_WORDS = 1024;
const COLLECTIVE_OPS = ['add', 'min', 'max', 'and', 'or', 'xor', 'store'];

export function isCount(value: unknown): boolean {
  return Number.isInteger(value) && (value as number) >= 1 && (value as number) < 0x80000000;
}

/** The first thing wrong with what a kernel declares, if anything is. */
export function declarationProblem(kernel: Kernel): string | undefined {
  if (typeof kernel.name !== 'string' || kernel.name === '') return 'a kernel needs a name';
  if (kernel.workgroupSize !== undefined && !isCount(kernel.workgroupSize)) {
    return `the workgroup size must be a positive integer, not ${kernel.workgroupSize}`;
  }
  const names = new Set<string>();
  for (const { name, type } of [...kernel.uniforms, ...kernel.memories]) {
    if (names.has(name)) return `"${name}" is declared twice`;
    if (!isType(type) || (scalarOf(type) as string) === 'bool')
      return `"${name}" must hold numbers, not ${type}`;
    names.add(name);
  }
  let localBytes = 0;
  for (const memory of kernel.memories) {
    const problem = memoryProblem(memory, kernel);
    if (problem) return `"${memory.name}" ${problem}`;
    if (memory.space === 'local') localBytes += 4 * memory.length * memory.stride;
  }
  if (localBytes <= MOST_LOCAL_BYTES) return undefined;
  return `local arrays take ${localBytes} bytes, and the limit is ${MOST_LOCAL_BYTES}`;
}

function memoryProblem(memory: Memory, kernel: Kernel): string | undefined {
  const isInteger = /^[iu](32|64)$/.test(memory.type);
  if (!isCount(memory.stride) || memory.stride < wordsOf(memory.type))
    return `has a stride too small for ${memory.type}`;
  if (memory.atomic) {
    const isShared =
      memory.space === 'buffer' ? memory.access === 'storage' : memory.space === 'workgroup';
    if (!isInteger || !isShared)
      return 'cannot be atomic: only integers in storage or workgroup memory can';
  }
  if (memory.space !== 'buffer') {
    if (!isCount(memory.length)) return `needs a positive integer length, not ${memory.length}`;
    const lacksGroup = memory.space === 'workgroup' && kernel.workgroupSize === undefined;
    return lacksGroup ? 'is workgroup memory, so the kernel needs a workgroupSize' : undefined;
  }
  if (
    'slot' in memory &&
    !(isCount(memory.slot) && memory.slot * memory.stride <= MOST_SLOT_WORDS)
  ) {
    return `needs a slot of 1 to ${Math.floor(MOST_SLOT_WORDS / memory.stride)} elements, not ${memory.slot}`;
  }
  if (memory.access !== 'collective') return undefined;
  if (!COLLECTIVE_OPS.includes(memory.op)) return `has an unknown operation, ${memory.op}`;
  if (!isCount(memory.emits) && memory.emits !== Infinity)
    return `needs a positive integer bound on its emits, not ${memory.emits}`;
  if (memory.stride !== wordsOf(memory.type))
    return 'is a collective, so its elements cannot be padded';
  const takesFloats = memory.type[0] === 'f' && ['add', 'min', 'max'].includes(memory.op);
  if (memory.op === 'store' || isInteger || takesFloats) return undefined;
  return `cannot ${memory.op} ${memory.type}: single integers take every operation, and floats add, min and max`;
}
