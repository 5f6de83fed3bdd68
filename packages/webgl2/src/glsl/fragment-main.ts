import { routinesIn, slotWordsOf, statementsIn, type Kernel, type SlotMemory } from '@isobit/ir';
import type { Given } from './given.ts';
import type { PassMemory } from './pass-memory.ts';
import type { WordArray } from './word-array.ts';

/** An output, and the variable that its texel leaves the shader in. */
export interface RenderTarget {
  readonly memory: SlotMemory;
  readonly name: string;
}

export const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

/** The entry point, which runs the invocations that own a part of the fragment's texel. */
export function mainFunction(
  kernel: Kernel,
  targets: readonly RenderTarget[],
  memory: PassMemory,
  given: Given,
  isWhole: boolean,
): string {
  const lines = [
    'uint texel = this_texel();',
    ...(isWhole ? [] : ['if (texel * 4u >= covered) discard;']),
    ...given.copyLines,
    ...invocationLines(kernel, targets, memory),
    ...(isWhole ? [] : targets.flatMap((target, location) => edgeLines(target, location, memory))),
  ];
  return ['void main() {', ...indented(lines), '}'].join('\n');
}

function invocationLines(
  kernel: Kernel,
  targets: readonly RenderTarget[],
  memory: PassMemory,
): string[] {
  const words = slotWordsOf(targets[0].memory);
  const each = (value: (slot: WordArray, name: string) => string): string[] =>
    targets.map(
      ({ name, memory: output }) => `${name} = ${value(memory.arrays.get(output.name)!, name)};`,
    );
  const statements = [kernel, ...routinesIn(kernel.body)].flatMap(({ body }) => statementsIn(body));
  // The results of invocations past the count are dropped, but their loops might never end.
  const loops = statements.some(({ kind }) => kind === 'loop' || kind === 'for');
  const invoke = (index: string): string =>
    `${loops ? `if (${index} < count) ` : ''}invoke(${index});`;

  if (words === 4) return ['invoke(texel);', ...each((slot) => slot.texel('0u'))];
  if (words % 4 === 0) {
    return [
      `uint index = texel / ${words / 4}u;`,
      `uint word = texel * 4u - index * ${words}u;`,
      invoke('index'),
      ...each((slot) => slot.texel('word')),
    ];
  }
  // Shifting words in avoids indexing a vector.
  return [
    ...each(() => 'uvec4(0u)'),
    `uint index = texel * 4u / ${words}u;`,
    `uint word = texel * 4u - index * ${words}u;`,
    'for (uint lane = 0u; lane < 4u; index++) {',
    `  ${invoke('index')}`,
    `  for (; lane < 4u && word < ${words}u; lane++, word++) {`,
    ...indented(indented(each((slot, name) => `uvec4(${name}.yzw, ${slot.name}[word])`))),
    '  }',
    '  word = 0u;',
    '}',
  ];
}

/** Puts back the words of the last texel that no invocation owns. */
function edgeLines(target: RenderTarget, location: number, memory: PassMemory): string[] {
  const { name } = target;
  if (target.memory.stride % 4 === 0) return [];
  const end = `min(covered, ${memory.buffers.get(target.memory.name)!.words})`;
  const earlier =
    memory.sampled.get(target.memory.name)?.fetch('texel * 4u') ??
    `texelFetch(edges, ivec2(${location}, 0), 0)`;
  return [
    `if (texel * 4u == (${end} & ~3u)) {`,
    `  ${name} = keep_from(${end}, texel * 4u, ${name}, ${earlier});`,
    '}',
  ];
}
