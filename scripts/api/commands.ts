/** The command line's side of the snapshot: each command's arguments and flags, without their help. */
import { Command, type Argument, type Option } from 'commander';
import { readdirSync } from 'node:fs';

const FOLDER = new URL('../../packages/cli/src/commands/', import.meta.url);

function termsOf({ argChoices, defaultValue }: Argument | Option): string {
  const choices = argChoices ? `, one of ${argChoices.join(' | ')}` : '';
  return defaultValue === undefined
    ? choices
    : `${choices}, ${JSON.stringify(defaultValue)} by default`;
}

function textOf(command: Command): string {
  const operands = command.registeredArguments.map((argument) => {
    const name = `${argument.name()}${argument.variadic ? '...' : ''}`;
    return ` ${argument.required ? `<${name}>` : `[${name}]`}${termsOf(argument)}`;
  });
  const flags = command.options
    .map((option) => `  ${option.flags}${option.mandatory ? ', required' : ''}${termsOf(option)}`)
    .sort();
  return [`isobit ${command.name()}${operands.join('')}`, ...flags].join('\n');
}

export async function commandEntries(): Promise<string[]> {
  const entries: string[] = [];
  for (const file of readdirSync(FOLDER).sort()) {
    const command = new Command(file.replace('.ts', ''));
    (await import(new URL(file, FOLDER).href)).default(command);
    entries.push(textOf(command));
  }
  return entries;
}
