/** Seeded inputs for a shader that nothing is known about, guessed from its names and types. */
import { seededRandom } from '@isobit/engine';
import { lanesOf, scalarOf, toBits, wordsIn, type Shape } from '@isobit/ir';
import type { WgslBinding } from '@isobit/wgsl';
import type { Settings } from './entries.ts';

/** What the integers that are not given stand for. */
export interface Sizes {
  /** A side of a grid or matrix, and so the rounds of most loops. */
  readonly side: number;
  /** How many items there are. */
  readonly count: number;
  /** What a buffer of atomics starts with. */
  readonly counters: number;
}

/** One number that is to be made up. */
interface Slot {
  readonly path: string;
  readonly isFloat: boolean;
  /** Its element in the nearest array around it. */
  readonly element: number;
  readonly lane: number;
}

const STARTS = /offset|base|start|pad|first/i;
const COUNTS = /count|total|num_?(par|ele|ite|poi|ver|boi)|(^|\.)(n|len|length)$/i;
const INDICES = /ind(ex|ices)|ids?$|order/i;

export function wordsFor(binding: WgslBinding, sizes: Sizes, settings: Settings): Uint32Array {
  const random = seededRandom(1 + (binding.group ?? 0) * 64 + (binding.binding ?? 0));
  const { elements = 1024 } = settings;
  const words: number[] = [];
  const taken = new Map<string, number>();
  const isParameters =
    binding.role === 'uniform' || (binding.role === 'read' && !isOpen(binding.shape));

  function guess({ path, isFloat, element, lane }: Slot): number {
    if (isFloat) return isParameters ? 0.25 + random() : 2 * random() - 0.25 * (lane % 2);
    if (isParameters) return STARTS.test(path) ? 0 : COUNTS.test(path) ? sizes.count : sizes.side;
    if (binding.type.includes('atomic')) return sizes.counters;
    // Unless 37 divides the length, no two elements name the same place.
    return INDICES.test(path)
      ? (37 * element + lane) % elements
      : Math.floor(random() * 2 * sizes.side);
  }

  function givenFor(path: string, isFloat: boolean): number | undefined {
    const given = settings.values?.[path];
    if (typeof given !== 'object') return given;
    if ('from' in given) {
      const drawn = given.from + random() * (given.to - given.from);
      return isFloat ? drawn : Math.floor(drawn);
    }
    taken.set(path, (taken.get(path) ?? -1) + 1);
    return given[taken.get(path)! % given.length];
  }

  function fill(shape: Shape, path: string, offset: number, element: number): void {
    if (typeof shape === 'string') {
      const scalar = scalarOf(shape);
      for (let lane = 0; lane < lanesOf(shape); lane++) {
        const isFloat = scalar[0] === 'f';
        const value = givenFor(path, isFloat) ?? guess({ path, isFloat, element, lane });
        const place = offset + lane * wordsIn(scalar);
        words[Math.floor(place)] |= toBits(scalar, value) << (32 * (place % 1));
      }
    } else if ('members' in shape) {
      for (const member of shape.members) {
        fill(member.shape, `${path}.${member.name}`, offset + member.offset, element);
      }
    } else {
      const length = shape.length || elements;
      for (let k = 0; k < length; k++) fill(shape.element, path, offset + k * shape.stride, k);
      words.length = Math.max(words.length, Math.ceil(offset + length * shape.stride));
    }
  }

  fill(binding.shape, binding.name, 0, 0);
  words.length = Math.max(words.length, Math.ceil(wordsIn(binding.shape)));
  return Uint32Array.from(words, (word) => word ?? 0);
}

function isOpen(shape: Shape): boolean {
  if (typeof shape === 'string') return false;
  return 'members' in shape ? isOpen(shape.members.at(-1)!.shape) : shape.length === 0;
}
