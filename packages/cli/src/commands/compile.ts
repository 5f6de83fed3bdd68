import { translators, type Translations } from '@isobit/engine';
import { InputError, type Kernel, type LowerOptions } from '@isobit/ir';
import { Option, type Command } from 'commander';
import { checkOutput, writeOutput } from '../output-file.ts';
import { addShaderFlags, kernelsIn, type ShaderFlags } from '../shader-input.ts';
import { printable } from '../terminal.ts';

type Language = keyof Translations;

interface CompileFlags extends ShaderFlags, LowerOptions {
  readonly target: Language;
  readonly out?: string;
}

/** One shader or module. */
interface Piece {
  readonly title: string;
  readonly code: string;
}

const LANGUAGES = Object.keys(translators);

export default function compile(command: Command): void {
  command
    .description('show the code that a shader or a kernel becomes on a back end')
    .argument('<file>', 'a .wgsl file, or a JavaScript module that exports kernels')
    .addOption(
      new Option('--target <language>', 'what to show').choices(LANGUAGES).makeOptionMandatory(),
    )
    .option('--out <file>', 'write it here; a name that ends in .wasm gets the binary module')
    .option('--fast', "use the driver's own float behaviour, giving up identical bits");
  addShaderFlags(command).action(run);
}

async function run(file: string, flags: CompileFlags): Promise<void> {
  const { target, out, fast, flush, softFloat } = flags;
  const options = { fast, flush, softFloat };
  await checkOutput(out, file);
  const isBinary = /\.wasm$/i.test(out ?? '');
  if (isBinary && target !== 'wasm') throw new InputError(`${out} needs --target wasm`);
  const kernels = await kernelsIn(file, flags);

  if (isBinary) {
    if (kernels.length > 1)
      throw new InputError(`${out} can hold one of the ${kernels.length} kernels: give --entry`);
    return writeOutput(out!, await translators.wasm(kernels[0], options));
  }
  const pieces: Piece[] = [];
  for (const kernel of kernels) pieces.push(...(await piecesOf(kernel, target, options)));
  const text = joined(pieces, target === 'wasm' ? ';;' : '//');
  if (out === undefined) process.stdout.write(printable(text));
  else await writeOutput(out, text);
}

async function piecesOf(kernel: Kernel, target: Language, options: LowerOptions): Promise<Piece[]> {
  const title = `kernel ${JSON.stringify(kernel.name)}`;
  switch (target) {
    case 'wasm':
      return [{ title, code: await wasmText(await translators.wasm(kernel, options)) }];
    default: {
      const passes = await translators[target](kernel, options);
      if (passes.length === 0)
        return [{ title, code: '// It writes nothing, so it has no pass.\n' }];
      return passes.map((code, pass) => ({
        title:
          target === 'wgsl' && passes.length === 1
            ? title
            : `${title}, pass ${pass + 1} of ${passes.length}`,
        code,
      }));
    }
  }
}

async function wasmText(bytes: Uint8Array): Promise<string> {
  const wabt = await (await import('wabt')).default();
  const module = wabt.readWasm(bytes, { readDebugNames: true, threads: true });
  module.applyNames();
  return module.toText({ foldExprs: false, inlineExport: true });
}

/** One piece has no title, so that it is a valid file as it stands. */
function joined(pieces: readonly Piece[], comment: string): string {
  if (pieces.length === 1) return pieces[0].code;
  return pieces.map(({ title, code }) => `${comment} ==== ${title} ====\n${code}`).join('\n');
}
