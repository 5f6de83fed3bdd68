import { InputError, type Kernel } from '@isobit/ir';
import { fromWgsl, type WgslKernel, type WgslOptions } from '@isobit/wgsl';
import { InvalidArgumentError, type Command } from 'commander';
import { readFile, stat } from 'node:fs/promises';
import { finiteNumber, wholeNumber } from './flags.ts';
import { warnAhead } from './job.ts';
import { kernelsInModule } from './kernel-module.ts';

type Overrides = WgslOptions['overrides'];

export interface ShaderFlags {
  readonly entry?: string;
  readonly override?: Overrides;
  readonly maxRounds?: number;
}

function withOverride(text: string, earlier: Overrides): Overrides {
  const [, name, value] = /^([^=]+)=(.*)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Expected NAME=VALUE.');
  const isBool = value === 'true' || value === 'false';
  return { ...earlier, [name]: isBool ? value === 'true' : finiteNumber(value) };
}

/** Adds the flags that say how to read a shader. */
export function addShaderFlags(command: Command): Command {
  return command
    .option('--flush', 'flush tiny floats to zero')
    .option('--soft-float', 'compute floats with integer operations')
    .option('--entry <name>', 'the kernel to take, if the file has several')
    .option('--override <name=value>', 'set a WGSL override; repeat it for more', withOverride)
    .option(
      '--max-rounds <count>',
      'has no effect, as writes in a loop are counted',
      wholeNumber(1),
    );
}

/** Reads the file, and says on stderr where it has a data race. */
export async function readShader(
  file: string,
  { entry, override: overrides }: ShaderFlags,
  dimensions?: WgslOptions['dimensions'],
): Promise<WgslKernel> {
  const bytes = await readFile(file).catch((cause: Error) => {
    throw new InputError(`cannot read ${file}: ${cause.message}`, { cause });
  });
  const source = new TextDecoder().decode(bytes);
  const kernel = fromWgsl(source, { file, entry, overrides, dimensions });
  for (const hazard of kernel.hazards) warnAhead(`${hazard.at}: ${hazard.problem}`);
  return kernel;
}

/** The shader in a file, or the kernels that a JavaScript module exports. */
export async function kernelsIn(
  file: string,
  flags: ShaderFlags,
  dimensions?: WgslOptions['dimensions'],
): Promise<Kernel[]> {
  if (!/\.[cm]?[jt]s$/i.test(file)) return [await readShader(file, flags, dimensions)];
  if (flags.override || flags.maxRounds)
    throw new InputError('--override and --max-rounds apply to a .wgsl file, not to a module');
  await stat(file).catch((cause) => {
    throw new InputError(`cannot read ${file}: there is no such file`, { cause });
  });
  return kernelsInModule(file, flags.entry);
}
