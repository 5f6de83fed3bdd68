/** Runs a bare shader as `isobit run` would, on the values of its fields. */
import type { Note } from '@isobit/io/host';
import { dispatch } from '@isobit/io/run/dispatch';
import { setUpRun } from '@isobit/io/run/setup';
import { isWritten } from '@isobit/io/run/textures';
import { formatNamed, InputError, vectorOf, wordsIn, type Lanes, type Shape } from '@isobit/ir';
import { writeNpy, type NpyArray } from '@isobit/npy';
import type { WgslKernel } from '@isobit/wgsl';
import { settingsOf, type Fields, type Values } from '../state/fields.ts';
import { bytesIn } from '../state/input.ts';
import { listed, patterned, testCard, type PATTERNS } from './contents.ts';
import type { Launch } from './launch.ts';
import { FILE, LIST, sidesIn } from './shader-fields.ts';

const TEXTURE_COUNT = [64, 64];

function texelsOf(format: string): Shape {
  const { scalar, bits } = formatNamed(format);
  const element = vectorOf(scalar, bits.length as Lanes);
  return { element, length: 0, stride: wordsIn(element) };
}

export async function launchOfShader(
  kernel: WgslKernel,
  fields: Fields,
  values: Values,
  note: Note,
): Promise<Launch> {
  const settings: Record<string, unknown> = settingsOf(fields, values);
  const textAt = (key: string): string | undefined => settings[key] as string | undefined;
  const sidesAt = (key: string): number[] | undefined =>
    settings[key] === undefined ? undefined : sidesIn(textAt(key)!, fields[key].label);
  const allOf = <V>(kind: string, read: (key: string) => V | undefined): Map<string, V> =>
    new Map(
      Object.keys(fields).flatMap((key) => {
        const value = key.startsWith(`${kind} `) ? read(key) : undefined;
        return value === undefined ? [] : [[key.slice(kind.length + 1), value] as const];
      }),
    );

  const [count, size] = [sidesAt('count'), allOf('size', sidesAt)];
  const chosen = allOf('file', (key) => (settings[key] as File[])[0]);
  // Two files may have one name, so each is known by its binding's too.
  const files = new Map(
    [...chosen].map(([name, file]) => [name, new File([file], `${name}/${file.name}`)]),
  );
  const generate = (name: string, array: NpyArray): void =>
    void files.set(name, new File([writeNpy(array) as BlobPart], name));
  for (const binding of kernel.bindings.filter(({ role }) => role !== 'uniform')) {
    const { name } = binding;
    const start = textAt(`start ${name}`)!;
    const length = sidesAt(`length ${name}`) ?? count ?? TEXTURE_COUNT;
    if (start === LIST)
      generate(name, listed(binding, textAt(`list ${name}`) ?? '', fields[`list ${name}`].label));
    else if (start !== FILE)
      generate(name, patterned(binding, length, start as (typeof PATTERNS)[number]));
    else if (!files.has(name)) throw new InputError(`Choose “${fields[`file ${name}`].label}”.`);
  }
  for (const texture of kernel.textures) {
    const { name } = texture;
    if (files.has(name)) continue;
    if (!isWritten(texture)) generate(name, testCard(texture, size.get(name) ?? count));
    else if (!size.has(name) && !count && kernel.textures.every(isWritten))
      size.set(name, TEXTURE_COUNT);
  }

  const paths = new Map([...files.values()].map((file) => [file.name, file]));
  const setup = await setUpRun(
    kernel,
    {
      ...{ count, size, uniform: allOf('uniform', textAt), sampler: allOf('sampler', textAt) },
      in: new Map([...files].map(([name, file]) => [name, file.name])),
    },
    { read: (path) => bytesIn(paths.get(path)!), note },
  );
  const arrays = [...setup.buffers].map(([name, { numbers }]) => [name, numbers]);
  return {
    kernel,
    count: setup.count,
    args:
      kernel.textures.length > 0 ? undefined : { ...setup.uniforms, ...Object.fromEntries(arrays) },
    run: async (engine, sides) =>
      (await dispatch(engine, { ...setup, count: sides })).map((written) => ({
        ...written,
        shape: written.texture
          ? texelsOf(written.texture.format)
          : kernel.bindings.find(({ name }) => name === written.name)!.shape,
      })),
  };
}
