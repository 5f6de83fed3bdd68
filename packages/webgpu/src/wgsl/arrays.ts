/** Declares the WGSL arrays behind a kernel's memories. */
import {
  buffersOf,
  lanesOf,
  wordLiteral,
  type ArrayMemory,
  type Kernel,
  type Memory,
  type Names,
  type Type,
} from '@isobit/ir';
import { cellTypeOf, type Use } from './accesses.ts';
import type { Arrangement } from './arrangement.ts';
import type { Params } from './params.ts';
import { typeName } from './spelling.ts';

/** Where a memory's words are. */
export interface Home {
  readonly memory: Memory;
  /** The arrays that hold them, each but the last with `pageCells` cells. */
  readonly pages: readonly string[];
  readonly pageCells: number;
  readonly cell: Type;
  readonly atomic: boolean;
  /** WGSL for the number of elements, and for the first cell if the arrays are shared. */
  readonly length: string;
  readonly base?: string;
}

function elementText(cell: Type, atomic: boolean): string {
  return atomic ? `atomic<${cell}>` : typeName(cell);
}

/** Storage bindings are numbered from zero in group 1, region by region and page by page. */
export function declareArrays(
  kernel: Kernel,
  { regions, pageWords }: Arrangement,
  params: Params,
  uses: ReadonlyMap<string, readonly Use[]>,
  names: Names,
): { bindings: string[]; arrays: string[]; homes: Home[] } {
  const buffers = buffersOf(kernel);
  const bindings: string[] = [];
  const homes: Home[] = [];
  for (const { slots, pages: count, writable } of regions) {
    const first = buffers[slots[0]];
    const isPool = slots.length > 1;
    const cell = isPool ? 'u32' : cellTypeOf(first, uses.get(first.name)!);
    const atomic = slots.some((slot) => buffers[slot].atomic);
    const stem = isPool ? `pooled_${writable ? 'outputs' : 'inputs'}` : first.name;
    const pages = Array.from({ length: count }, (_, page) =>
      names.claim(count > 1 ? `${stem}_page${page}` : stem),
    );
    for (const page of pages) {
      const space = `storage, ${writable ? 'read_write' : 'read'}`;
      bindings.push(
        `@group(1) @binding(${bindings.length}) var<${space}> ${page}: array<${elementText(cell, atomic)}>;`,
      );
    }
    for (const slot of slots) {
      homes.push({
        memory: buffers[slot],
        pages,
        pageCells: pageWords / lanesOf(cell),
        cell,
        atomic,
        length: `params.${params.lengths[slot].name}`,
        base: isPool ? `params.${params.bases.get(slot)!.name}` : undefined,
      });
    }
  }

  const declare = (memory: ArrayMemory): string => {
    const cell = cellTypeOf(memory, uses.get(memory.name)!);
    const [name, atomic] = [names.claim(memory.name), memory.atomic ?? false];
    const pageCells = (memory.length * memory.stride) / lanesOf(cell);
    homes.push({
      memory,
      pages: [name],
      pageCells,
      cell,
      atomic,
      length: wordLiteral(memory.length),
    });
    const space = memory.space === 'local' ? 'private' : 'workgroup';
    return `var<${space}> ${name}: array<${elementText(cell, atomic)}, ${pageCells}>;`;
  };
  const arrays = kernel.memories.flatMap((memory) =>
    memory.space !== 'buffer' && uses.get(memory.name)!.length > 0 ? declare(memory) : [],
  );
  return { bindings, arrays, homes };
}
