/** `print` and `assert`, which act at once where marked code runs as plain JavaScript. */
import * as ir from '@isobit/ir';
import { convert } from './numbers.ts';

declare const console: { log(...parts: unknown[]): void };

export function print(...parts: unknown[]): void {
  if (ir.isTracing()) ir.print(...parts);
  else console.log(...parts);
}

export function assert(condition: unknown, ...parts: unknown[]): void {
  if (ir.isTracing()) ir.assert(convert('bool', condition) as ir.Value<'bool'>, ...parts);
  else if (!condition) ir.fail(`assertion failed${parts.length > 0 ? ': ' : ''}${parts.join(' ')}`);
}
