/** The reference's page on the command line, from the definitions that `--help` prints. */
import { Command, Help, type Option } from 'commander';
import { readdirSync } from 'node:fs';
import { addJobFlags } from '../../packages/cli/src/job.ts';
import { code, page, table } from './markdown.ts';

const FOLDER = new URL('../../packages/cli/src/commands/', import.meta.url);
const help = new Help();

const sentence = (text: string): string =>
  `${text[0].toUpperCase()}${text.slice(1).replaceAll('*', '\\*')}.`;

const rowOf = (option: Option): string[] => [
  code(option.flags),
  `${option.mandatory ? 'Required. ' : ''}${sentence(help.optionDescription(option))}`,
];

const shared = addJobFlags(new Command()).options.map(rowOf);
const isShared = (option: Option): boolean =>
  shared.some((row) => row.join() === rowOf(option).join());

function sectionOf(command: Command): string[] {
  const operands = command.registeredArguments;
  const own = command.options.filter((option) => !isShared(option));
  const common = command.options.filter(isShared).map(({ long }) => code(long!));
  const groups = [...new Set(own.map(({ helpGroupHeading }) => helpGroupHeading))];
  return [
    `## ${command.name()}`,
    `${code(`isobit ${command.name()} ${command.usage()}`)}: ${command.description()}.`,
    ...operands.map((operand) => `${code(operand.name())} is ${operand.description}.`),
    ...groups.flatMap((group) => [
      group ?? '',
      table(['Flag', 'Meaning'], own.filter((each) => each.helpGroupHeading === group).map(rowOf)),
    ]),
    common.length > 0 ? `[Shared flags](#shared-flags): ${common.join(', ')}.` : '',
  ];
}

export async function commandsPage(): Promise<string> {
  const sections: string[] = [];
  for (const file of readdirSync(FOLDER).sort()) {
    const command = new Command(file.replace('.ts', ''));
    (await import(new URL(file, FOLDER).href)).default(command);
    sections.push(...sectionOf(command));
  }
  return page(
    '# Commands',
    'Every flag, as `isobit COMMAND --help` gives it. [The command line](../cli.md) has the JSON, the exit codes and the variables.',
    '## Shared flags',
    table(['Flag', 'Meaning'], shared),
    ...sections,
  );
}
