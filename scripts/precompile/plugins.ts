/** The bundler's part in shipping kernels ready for the CPU. */
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';

const HOME = 'packages/engine/src/precompiled';

function digestOfSources(): string {
  const hash = createHash('sha256');
  for (const name of readdirSync('packages').toSorted()) {
    const folder = join('packages', name, 'src');
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
    for (const file of files.filter((each) => each.endsWith('.ts')).toSorted())
      hash.update(readFileSync(join(folder, file)));
  }
  return hash.digest('hex').slice(0, 16);
}

let digest: string | undefined;

export const stampBuild = {
  name: 'stamp-build',
  load: (id: string): string | undefined =>
    resolve(id) === resolve(HOME, 'build.ts')
      ? `export const BUILD = '${(digest ??= digestOfSources())}';`
      : undefined,
};

/** Unindented, so it closes over nothing but its module. */
const TOP_LEVEL_VARIANTS =
  /^((?:export )?const (\w+)(?::.*?)? = (?:\/\* @__PURE__ \*\/ )?)(variants|variantsFor|per[A-Z]\w*)\(/gm;

export const nameVariants = {
  name: 'name-variants',
  transform(code: string, id: string): string | undefined {
    const [, file] =
      /^packages\/(?!ir\/)(.*)\.ts$/.exec(relative('.', id).replaceAll('\\', '/')) ?? [];
    if (!file) return undefined;
    const named = code.replace(
      TOP_LEVEL_VARIANTS,
      (_, start, name, callee) =>
        `${start}naming('${file.replace('/src', '')} ${name}', ${callee}, `,
    );
    const source = JSON.stringify(resolve(HOME, 'shipped-variants.ts'));
    return named === code ? undefined : `import { naming } from ${source};${named}`;
  },
};
