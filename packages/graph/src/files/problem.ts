import { Problem, quote } from '@isobit/tables';

export function badWeight(text: string, line?: number): Problem {
  return new Problem(
    `expected a finite number as the weight, found ${text === '' ? 'nothing' : quote(text)} ` +
      '(--no-weight ignores weights)',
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
