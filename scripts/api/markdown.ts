export const page = (...blocks: readonly string[]): string =>
  `${['<!-- `npm run api` writes this page from the source. -->', ...blocks.filter(Boolean)].join('\n\n')}\n`;

export const code = (text: string): string => `\`${text}\``;

/** The manual's `ts` blocks are programs, which a test runs. These are declarations. */
export const declarations = (text: string): string => `\`\`\`typescript\n${text}\n\`\`\``;

export function table(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  return [heads, heads.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}

/** Comments name pages of the manual by their path in the package. */
export const withLinks = (prose: string): string =>
  prose.replace(/\bdocs\/([\w/-]+\.md)(#[\w-]+)?/g, '[$1](../$1$2)');
