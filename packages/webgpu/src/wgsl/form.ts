import {
  buffersOf,
  coarsen,
  coarseningOf,
  expandOwnSlots,
  fitTest,
  positionsOf,
  slotWordsOf,
  type Coarsening,
  type Kernel,
} from '@isobit/ir';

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

/**
 * A longer kernel gains little from wider loads, and would be compiled four times over. A few
 * sums and products in their gradual form must still fit.
 */
const MOST_COARSENED = 160;

/** For a short, straight map that writes one word of each output. */
function worthwhileCoarsening(kernel: Kernel): Coarsening | undefined {
  const isMap =
    kernel.body.every(({ kind }) => kind === 'let' || kind === 'store') &&
    buffersOf(kernel).every(
      (each) => each.access === 'input' || ('slot' in each && slotWordsOf(each) === 1),
    );
  const coarsening = isMap ? coarseningOf(kernel, 1) : undefined;
  const isShort = coarsening && !coarsening.hasLoops && coarsening.statements <= MOST_COARSENED;
  return isShort ? coarsening : undefined;
}

const forms = new WeakMap<Kernel, Form>();

export function formOf(source: Kernel): Form {
  if (forms.has(source)) return forms.get(source)!;
  const coarsening = worthwhileCoarsening(source);
  const span = coarsening?.factor ?? 1;
  const kernel = expandOwnSlots(coarsening ? coarsen(source, coarsening, 'unrolled') : source);
  const buffers = buffersOf(source);
  const endAtCount = buffers.flatMap((each) => (span > 1 && 'slot' in each ? each.name : []));
  const positions = positionsOf(kernel);
  const tests = buffers.map(({ name }) => fitTest(positions, name));
  const fitting: Form['fitting'] = (count, words) => {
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
