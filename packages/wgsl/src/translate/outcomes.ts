/** The jumps that the IR lacks set a flag, and what they would have skipped runs under that flag. */
import { bool, type Reference, type Value } from '@isobit/ir';
import { read, write } from './places.ts';

/** How a statement can end. */
export interface Outcome {
  /** Whether it can reach the next statement. */
  readonly continues: boolean;
  /** The flags that it may set, any of which means that the next statement is to be skipped. */
  readonly flags: readonly Reference[];
}

export const ONWARD: Outcome = { continues: true, flags: [] };
export const JUMPED: Outcome = { continues: false, flags: [] };

export const either = (...outcomes: Outcome[]): Outcome => ({
  continues: outcomes.some(({ continues }) => continues),
  flags: [...new Set(outcomes.flatMap(({ flags }) => flags))],
});

export function raise(flag: Reference): Outcome {
  write(flag, bool(true));
  return { continues: false, flags: [flag] };
}

/** The outcome of a statement at whose end the jump that sets `flag` lands. */
export const catching = (flag: Reference, { continues, flags }: Outcome): Outcome => ({
  continues: continues || flags.includes(flag),
  flags: flags.filter((other) => other !== flag),
});

export function anyOf(flags: readonly Reference[]): Value<'bool'> {
  return flags.map((flag) => read(flag) as Value<'bool'>).reduce((a, b) => a.or(b));
}
