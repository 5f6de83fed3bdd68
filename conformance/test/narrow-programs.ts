import { expect } from 'vitest';
import { narrowProgram } from '../src/random/narrow/program.ts';

export async function expectNarrowPrograms(engine, first, count) {
  for (let seed = first; seed < first + count; seed++) {
    const program = narrowProgram(seed);
    expect(await program.run(engine), `seed ${seed}: ${program.text}`).toEqual(program.expected());
  }
}
