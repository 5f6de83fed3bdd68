import { checkOptionNames, InputError, type Kernel } from '@isobit/ir';
import { engineOn, openDevice } from '../create-engine.ts';
import type { Engine } from '../engine.ts';
import type { EngineOptions } from '../options.ts';
import { install, settingFor, sources } from '../plans/planner.ts';
import { writeArchive, type ArchiveRecord } from './archive.ts';
import { fingerprintOf } from './fingerprint.ts';
import {
  addArchive,
  codeKeyOf,
  contentsKeyOf,
  foundUnder,
  PRECOMPILED,
  traitsOf,
  type CodeData,
  type Header,
  type VariantData,
} from './library.ts';
import { traced } from './shipped-variants.ts';

/** The options of an engine that change its kernels' code. */
export type PrecompileOptions = Pick<EngineOptions, 'fast' | 'flush' | 'threads'>;

/** With fewer, a job leaves out the kernels that share its work. */
const USUAL_THREADS = 2;

const headerOf = ({ body: _body, ...header }: Kernel): Header => header;

const survivesJson = (data: unknown): boolean =>
  fingerprintOf(JSON.parse(JSON.stringify(data))) === fingerprintOf(data);

/**
 * Runs `work` on the CPU, and gives the optimised code of every kernel that it ran, as bytes for
 * `usePrecompiled`. Call it when you build, with inputs as small as you like.
 */
export async function precompile(
  work: (engine: Engine) => unknown,
  options: PrecompileOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  if (typeof work !== 'function')
    throw new InputError(
      'precompile() takes a function that runs kernels on the engine it is given',
    );
  checkOptionNames('precompile', options, ['fast', 'flush', 'threads']);
  const { compileAhead } = await import('@isobit/cpu');
  const device = await openDevice('cpu', { threads: USUAL_THREADS, ...options });
  const ran = new Set<Kernel>();
  const submit = device.submit.bind(device);
  device.submit = (commands, onTimed) => {
    for (const command of commands) if (command.kind === 'dispatch') ran.add(command.kernel);
    submit(commands, onTimed);
  };
  const engine = await engineOn(device, options);
  try {
    await work(engine);
    await engine.finish();
  } finally {
    await engine.dispose();
  }

  // One that ran only fused with another may run alone at another size.
  for (const plan of [...traced.values()].map(engine.planOf))
    if (plan.isDirect) ran.add(plan.kernels()[0]);

  const records = new Map<string, ArchiveRecord<CodeData | VariantData>>();
  const keys = new Map<Kernel, string>();
  for (const lowered of ran) {
    const source = sources.get(lowered);
    const key = foundUnder.get(lowered) ?? (source && codeKeyOf(source, options));
    if (key === undefined) continue;
    keys.set(lowered, key);
    if (records.has(key)) continue;
    const { facts, modules } = lowered.code ?? compileAhead(lowered);
    records.set(key, {
      data: { header: { ...headerOf(lowered), host: undefined }, facts },
      modules,
    });
  }
  const traits = traitsOf(settingFor(device.info, device.info.target, options));
  for (const [key, kernel] of traced) {
    const header = headerOf(kernel);
    // Tracing is what installs the support for packed buffers and textures.
    const { buffers = [], textures } = header.host ?? {};
    if (textures || buffers.some(({ packed }) => packed) || !survivesJson(header)) continue;
    const plan = engine.planOf(kernel);
    const code = plan.isDirect ? keys.get(plan.kernels()[0]) : undefined;
    const direct = code === undefined ? undefined : { traits, lowerings: plan.lowerings, code };
    records.set(key, { data: { header, fingerprint: contentsKeyOf(kernel), direct }, modules: [] });
  }
  return writeArchive(new Set([...ran].map(({ name }) => name)), records);
}

/**
 * Lets every CPU engine take its kernels' code from what `precompile` gave. Call it before they first
 * run. It gives false, and changes nothing, if another version of isobit made the bytes.
 */
export function usePrecompiled(bytes: Uint8Array | ArrayBuffer): boolean {
  install({ precompiled: PRECOMPILED });
  return addArchive(bytes);
}
