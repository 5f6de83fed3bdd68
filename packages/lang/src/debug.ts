/** `print` and `assert`, which act at once where marked code runs as plain JavaScript. */
import * as ir from '@isobit/ir';
import { factsOf } from './facts.ts';
import { flagValue } from './flags.ts';
import { negativeOf, wordOf } from './integers.ts';
import { convert } from './numbers.ts';

declare const console: { log(...parts: unknown[]): void };

/** Each one doubles the messages in the kernel, so later ones are shown as an `i32`. */
const MOST_SIGNS = 3;

/** A `wide` is shown as an `i32` where it is negative, and as a `u32` elsewhere. */
function withSigns(
  parts: unknown[],
  show: (parts: unknown[]) => void,
  from = 0,
  left = MOST_SIGNS,
): void {
  const k = parts.findIndex((part, at) => at >= from && factsOf(part).form === 'wide');
  if (k < 0 || left === 0) return show(parts);
  const wide = parts[k] as ir.Value;
  ir.when(
    flagValue(negativeOf(wide)),
    () => withSigns(parts, show, k + 1, left - 1),
    () => withSigns(parts.with(k, wordOf(wide)), show, k + 1, left - 1),
  );
}

export function print(...parts: unknown[]): void {
  if (ir.isTracing()) withSigns(parts, (shown) => ir.print(...shown));
  else console.log(...parts);
}

export function assert(condition: unknown, ...parts: unknown[]): void {
  if (ir.isTracing())
    withSigns(parts, (shown) =>
      ir.assert(convert('bool', condition) as ir.Value<'bool'>, ...shown),
    );
  else if (!condition) ir.fail(`assertion failed${parts.length > 0 ? ': ' : ''}${parts.join(' ')}`);
}
