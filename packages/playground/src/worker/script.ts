/** Evaluates the editor's text. In a worker, it cannot reach the page. */
import type { HostCount } from '@isobit/conformance/testing';
import * as isobit from 'isobit';
import { fromWgsl } from 'isobit/wgsl';

export interface Launch {
  readonly kernel: isobit.Kernel;
  readonly count: HostCount;
  readonly args: Readonly<Record<string, unknown>>;
}

const FILE = 'editor:kernel.js';

export function launchIn(source: string): Launch {
  const launches: Launch[] = [];
  const run = (kernel: Launch['kernel'], count: HostCount, args = {}): void => {
    if (!Array.isArray(kernel?.body))
      throw new isobit.InputError('run() takes a kernel first, from kernel() or fromWgsl()');
    launches.push({ kernel, count, args });
  };
  const scope = { ...isobit, fromWgsl, run };
  // The text starts on the first line, so that errors have its line numbers.
  const wrapped = `'use strict'; ({ ${Object.keys(scope)} }) => { { ${source}\n} }\n//# sourceURL=${FILE}`;
  try {
    // oxlint-disable-next-line no-eval
    globalThis.eval(wrapped)(scope);
  } catch (cause) {
    throw new isobit.InputError(explained(cause), { cause });
  }
  if (launches.length === 1) return launches[0];
  throw new isobit.InputError(
    `expected one call of run(kernel, count, arguments), found ${launches.length}`,
  );
}

function explained(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const [, line] = new RegExp(`${FILE}:(\\d+)`).exec(error.stack ?? '') ?? [];
  const message = error.message.replace(new RegExp(` at ${FILE}:\\d+:\\d+`), '');
  return `${line ? `Line ${line}` : error.name}: ${message}`;
}
