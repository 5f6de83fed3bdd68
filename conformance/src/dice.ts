/** Mixes two words into one that looks unrelated to either. */
export function scramble(a: number, b: number): number {
  let word = Math.imul(a ^ (a >>> 15), 0x2c1b3c6d) + Math.imul(b + 1, 0x9e3779b1);
  word = Math.imul(word ^ (word >>> 16), 0x7feb352d);
  word = Math.imul(word ^ (word >>> 15), 0x846ca68b);
  return (word ^ (word >>> 16)) >>> 0;
}

/** Seeded test data, from integer operations alone, so that every machine draws the same. */
export class Dice {
  readonly #seed: number;
  #draws = 0;

  constructor(seed: number) {
    this.#seed = seed;
  }

  word(): number {
    return scramble(this.#seed, this.#draws++);
  }

  words(length: number): Uint32Array {
    return Uint32Array.from({ length }, () => this.word());
  }

  below(bound: number): number {
    return this.word() % bound;
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  /** The bits of an f32 of either sign, with a magnitude from 2^lowest up to 2^highest. */
  floatBits(lowest: number, highest: number): number {
    const exponent = 127 + lowest + this.below(highest - lowest);
    return ((this.word() & 0x807fffff) | (exponent << 23)) >>> 0;
  }
}
