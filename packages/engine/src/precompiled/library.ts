/**
 * Finds the code that was compiled for a kernel before the program ran. The key is the kernel's
 * contents, so a kernel that has changed is compiled as usual.
 */
import { shippedArchive } from '#platform';
import { InputError, type Kernel, type LowerOptions, type MachineCode } from '@isobit/ir';
import { directPlan } from '../plans/direct.ts';
import type { Precompiled, Setting } from '../plans/setting.ts';
import type { Plan } from '../runner.ts';
import { Archive, type ArchiveRecord } from './archive.ts';
import { fingerprintOf } from './fingerprint.ts';

export type Header = Omit<Kernel, 'body'>;

export interface CodeData {
  /** Of the lowered kernel. */
  readonly header: Header;
  readonly facts: unknown;
}

/** What lets a variant of our own run without being traced. */
export interface VariantData {
  readonly header: Header;
  readonly fingerprint: string;
  /** If its plan is one dispatch, in a setting with these `traits`. */
  readonly direct?: {
    readonly traits: string;
    readonly lowerings: readonly string[];
    readonly code: string;
  };
}

let archives: Archive[] | undefined;

function openArchives(): Archive[] {
  if (!archives) {
    const bytes = shippedArchive();
    archives = (bytes ? [new Archive(bytes)] : []).filter(({ isCurrent }) => isCurrent);
  }
  return archives;
}

export function addArchive(bytes: Uint8Array | ArrayBuffer): boolean {
  if (!ArrayBuffer.isView(bytes) && !(bytes instanceof ArrayBuffer))
    throw new InputError('usePrecompiled() takes the bytes that precompile() gave');
  const archive = new Archive(new Uint8Array(bytes).slice());
  if (!archive.isCurrent) return false;
  archive.check();
  openArchives().push(archive);
  return true;
}

export function recordOf<T>(key: string): ArchiveRecord<T> | undefined {
  for (const archive of openArchives()) {
    const record = archive.record<T>(key);
    if (record) return record;
  }
  return undefined;
}

/** A kernel whose body is made only if something reads it. */
export function withLazyBody(header: Header, whole: () => Kernel): Kernel {
  let kernel: Kernel | undefined;
  const get = (): Kernel['body'] => (kernel ??= whole()).body;
  return Object.defineProperty(header, 'body', { get, enumerable: true }) as Kernel;
}

/** The variants that were read in place of being traced. */
export const untraced: WeakMap<Kernel, VariantData> = new WeakMap();

export function contentsKeyOf(kernel: Kernel): string {
  return untraced.get(kernel)?.fingerprint ?? fingerprintOf({ ...kernel, host: undefined });
}

export function codeKeyOf(kernel: Kernel, { fast, flush, softFloat }: LowerOptions): string {
  return [contentsKeyOf(kernel), fast && 'fast', flush && 'flush', softFloat && 'soft']
    .filter(Boolean)
    .join(' ');
}

/** All that a plan of one dispatch rests on. The size of the memory is not part of it. */
export function traitsOf({ info, floats, strategies }: Setting): string {
  const { features, limits, target } = info;
  const sizes = [limits.bindings, limits.outputs, limits.workgroupSize, limits.workgroupBytes];
  const modes = [floats.fast, floats.flush, floats.softFloat, strategies].map(Boolean);
  return JSON.stringify([features, sizes, target, modes]);
}

/** The key of each lowered kernel whose code was ready. */
export const foundUnder: WeakMap<Kernel, string> = new WeakMap();

function codeUnder(key: string, lower: () => Kernel, ends = false): Kernel | undefined {
  const record = recordOf<CodeData>(key);
  if (!record) return undefined;
  const { data, modules } = record;
  const code: MachineCode = { facts: data.facts, modules, ends };
  // A copy that a pass makes must not keep the code.
  const kernel = Object.defineProperty(withLazyBody(data.header, lower), 'code', { value: code });
  foundUnder.set(kernel, key);
  return kernel;
}

function lowered(kernel: Kernel, options: LowerOptions, lower: () => Kernel): Kernel | undefined {
  const isListed = openArchives().some(({ names }) => names.has(kernel.name));
  return isListed ? codeUnder(codeKeyOf(kernel, options), lower) : undefined;
}

function plan(kernel: Kernel, setting: Setting, planAnew: () => Plan): Plan | undefined {
  const direct = untraced.get(kernel)?.direct;
  if (!direct || direct.traits !== traitsOf(setting)) return undefined;
  const code = codeUnder(direct.code, () => planAnew().kernels()[0], true);
  return code && directPlan(kernel, direct.lowerings, () => code);
}

export const PRECOMPILED: Precompiled = {
  lowered,
  plan,
  isUntraced: (kernel) => untraced.has(kernel),
};
