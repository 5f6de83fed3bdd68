import { plural, Problem, quote } from '@isobit/tables';
import { MISSING } from './attributes/typed-texts.ts';

export function badWeight(text: string, line?: number, canSkip = false): Problem {
  const skip = canSkip && MISSING.test(text) ? '--skip-missing skips such edges, and ' : '';
  return new Problem(
    `expected a finite number as the weight, found ${text === '' ? 'nothing' : quote(text)} ` +
      `(${skip}--no-weight ignores weights)`,
    line,
  );
}

export function wrongCount(what: string, declared: number, found: number, line: number): Problem {
  const hint = found < declared ? '; is the file cut short?' : '';
  return new Problem(
    `the header declares ${declared} ${what}, but the file has ${found}${hint}`,
    line,
  );
}

export function noteSkipped(edges: number): string[] {
  return edges > 0 ? [`skipped ${plural(edges, 'edge')} with no weight`] : [];
}
