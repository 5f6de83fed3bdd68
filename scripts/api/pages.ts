/** The reference's index, and its page for each subpath. */
import { readFileSync } from 'node:fs';
import type { Entry, Subpath } from './declarations.ts';
import { code, declarations, page, table, withLinks } from './markdown.ts';

const stemOf = (subpath: string): string => subpath.split('/').slice(1).join('-');
const fileOf = (subpath: string): string => `${stemOf(subpath) || 'isobit'}.md`;
const linkTo = (subpath: string): string => `[${code(subpath)}](${fileOf(subpath)})`;

/** The comment on the first line of its file in `src/`. */
function purposeOf(subpath: string): string {
  const source = readFileSync(`src/${stemOf(subpath) || 'index'}.ts`, 'utf8');
  return withLinks(/^\/\/ (.*)/.exec(source)?.[1] ?? '');
}

/** The others have nothing to say of themselves, and share one block at the end of their section. */
const isDescribed = ({ kind, comment, signature }: Entry): boolean =>
  kind === 'shape' || comment !== '' || signature.includes('/**');

const contentsOf = (entries: readonly Entry[]): string =>
  entries
    .filter(isDescribed)
    .map(({ name }) => `[${name}](#${name.toLowerCase().replace('$', '')})`)
    .join(',\n');

function section(title: string, entries: readonly Entry[], more: readonly string[] = []): string[] {
  const described = entries.filter(isDescribed);
  const rest = entries.filter((entry) => !isDescribed(entry)).map(({ signature }) => signature);
  rest.push(...more);
  if (described.length + rest.length === 0) return [];
  return [
    `## ${title}`,
    ...described.flatMap(({ name, comment, signature }) => [
      `### ${name}`,
      withLinks(comment),
      declarations(signature),
    ]),
    ...(rest.length > 0 ? [`### Other ${title.toLowerCase()}`, declarations(rest.join('\n'))] : []),
  ];
}

function subpathPage({ name, entries, repeats, constants }: Subpath): string {
  const values = entries.filter(({ kind }) => kind === 'value');
  const types = entries.filter(({ kind }) => kind !== 'value');
  return page(
    `# ${code(name)}`,
    purposeOf(name),
    contentsOf(values),
    ...section('Functions and values', values),
    ...section('Classes and types', types, constants),
    ...[...repeats].flatMap(([home, names]) => [
      `## The same as in ${code(home)}`,
      `See ${linkTo(home)} for ${names.map(code).join(',\n')}.`,
    ]),
  );
}

/** The text of each page, by its file's name. */
export function libraryPages(subpaths: readonly Subpath[]): Map<string, string> {
  const hasPage = ({ entries }: Subpath): boolean => entries.length > 0;
  const rows = subpaths.map((subpath) => [
    (hasPage(subpath) ? linkTo : code)(subpath.name),
    purposeOf(subpath.name),
  ]);
  const index = page(
    '# Reference',
    'Every export, with the comments that your editor shows too, and [every command and flag](commands.md).',
    table(['Import from', 'For'], rows),
  );
  return new Map([
    ['README.md', index],
    ...subpaths
      .filter(hasPage)
      .map((subpath) => [fileOf(subpath.name), subpathPage(subpath)] as const),
  ]);
}
