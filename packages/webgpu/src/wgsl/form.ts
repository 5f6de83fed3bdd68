import {
  buffersOf,
  expandOwnSlots,
  fitTest,
  LEAST_TO_SPECIALISE,
  positionsOf,
  type Kernel,
} from '@isobit/ir';
import { inQuads, QUAD, suitsQuads } from './quads.ts';

/** A kernel as its shader runs it, with free stores in place of slots. */
export interface Form {
  readonly kernel: Kernel;
  /** How many of the source's invocations one of the shader's stands for. */
  readonly span: number;
  /** The buffers of which only the first `count` elements may be touched. */
  readonly endAtCount: readonly string[];
  /** An arrangement's `fitting`, for a count and each buffer's words. */
  fitting(count: number, words: readonly number[]): string[];
}

const forms = new WeakMap<Kernel, Form>();

export function formOf(source: Kernel): Form {
  if (forms.has(source)) return forms.get(source)!;
  const span = suitsQuads(source) ? QUAD : 1;
  const kernel = span > 1 ? inQuads(source) : expandOwnSlots(source);
  const buffers = buffersOf(source);
  const endAtCount = buffers.flatMap((each) => (span > 1 && 'slot' in each ? each.name : []));
  const positions = positionsOf(kernel);
  const tests = buffers.map(({ name }) => fitTest(positions, name));
  const fitting: Form['fitting'] = (count, words) => {
    if (count < LEAST_TO_SPECIALISE) return [];
    const size = kernel.workgroupSize ?? 1;
    const invocations = Math.ceil(count / span / size) * size;
    return buffers.flatMap(({ name }, slot) => {
      const usable = Math.min(words[slot], endAtCount.includes(name) ? count : Infinity);
      return tests[slot](invocations, usable) ? name : [];
    });
  };
  forms.set(source, { kernel, span, endAtCount, fitting });
  return forms.get(source)!;
}
