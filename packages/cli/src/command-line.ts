import { InputError, KernelError } from '@isobit/ir';
import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { printable } from './terminal.ts';

/** Each module's default export fills in its command. Only the one that runs is loaded. */
const COMMANDS: Record<string, () => Promise<{ default: (command: Command) => void }>> = {
  caps: () => import('./commands/caps.ts'),
  verify: () => import('./commands/verify.ts'),
  mst: () => import('./commands/mst.ts'),
  layout: () => import('./commands/layout.ts'),
  stitch: () => import('./commands/stitch.ts'),
  nufft: () => import('./commands/nufft.ts'),
  reconstruct: () => import('./commands/reconstruct.ts'),
  splats: () => import('./commands/splats.ts'),
  compile: () => import('./commands/compile.ts'),
  run: () => import('./commands/run.ts'),
  demo: () => import('./commands/demo.ts'),
};

const FAILED = 1;
const BAD_USAGE = 2;

/** Runs one command line. A command that finds a failed check sets `process.exitCode` itself. */
export async function runCommandLine(args: readonly string[]): Promise<void> {
  const program = new Command('isobit')
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError('Add --help to see the usage.')
    .exitOverride();
  try {
    for (const name of Object.hasOwn(COMMANDS, args[0]) ? [args[0]] : Object.keys(COMMANDS)) {
      (await COMMANDS[name]()).default(program.command(name));
    }
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
      return;
    }
    console.error(
      process.env.ISOBIT_DEBUG ? error : `isobit: ${printable((error as Error).message)}`,
    );
    process.exitCode =
      error instanceof InputError || error instanceof KernelError ? BAD_USAGE : FAILED;
  }
}
