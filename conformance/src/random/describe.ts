import {
  fromWords,
  lanesOf,
  mapBlocks,
  Names,
  printBlock,
  routinesIn,
  scalarOf,
  type Access,
  type Block,
  type Dialect,
  type Kernel,
  type Memory,
  type Print,
  type Routine,
} from '@isobit/ir';

function place({ memory, index, offset }: Access, print: Print): string {
  return `${memory}[${print(index).code}]${offset ? `.word${offset}` : ''}`;
}

const PLAIN: Dialect = {
  constant({ type, bits }) {
    const values = fromWords(scalarOf(type), bits);
    const text = values.map((value) => (Object.is(value, -0) ? '-0' : value)).join(', ');
    return { code: type === 'u32' ? text : `${type}(${text})` };
  },
  expression(expression, type, print) {
    const args = 'args' in expression ? expression.args.map((arg) => print(arg).code) : [];
    const call = (name: string, ...first: string[]): { code: string } => ({
      code: `${name}(${[...first, ...args].join(', ')})`,
    });
    switch (expression.kind) {
      case 'op':
        return call(
          ['convert', 'bitcast'].includes(expression.op)
            ? `${expression.op}<${type}>`
            : expression.op,
        );
      case 'shuffle':
        return call(`lanes<${expression.lanes.join()}>`);
      case 'call':
        return call(expression.routine.name);
      case 'builtin':
        return { code: expression.builtin };
      case 'uniform':
        return { code: expression.uniform };
      case 'length':
        return call('length', expression.memory);
      case 'load':
        return call(`load<${type}>`, place(expression, print));
      case 'atomic':
        return call(`atomic.${expression.op}`, place(expression, print));
      case 'vote':
        return call('vote');
      case 'subgroup':
        return call(`subgroup.${expression.op}`);
    }
  },
  declaration: (name, type, value, mutable) =>
    `${mutable ? 'var' : 'let'} ${name}: ${type} = ${value}`,
  discard: (value) => value,
  effect: (statement, print) => [
    statement.kind === 'barrier'
      ? 'barrier();'
      : `${place(statement, print)} = ${print(statement.value).code};`,
  ],
  endlessLoop: 'loop',
};

/** The printer knows no emits, so they are shown as stores. */
function withoutEmits(block: Block): Block {
  return block.map((statement) =>
    statement.kind === 'emit'
      ? { ...statement, kind: 'store', memory: `emit ${statement.memory}`, offset: 0 }
      : mapBlocks(statement, withoutEmits),
  );
}

function bodyLines(body: Block, parameters: Routine['parameters'] = []): string[] {
  const named = new Map(parameters.map(({ id, name }) => [id, name]));
  return printBlock(withoutEmits(body), PLAIN, new Names(() => false, named.values()), named);
}

function describeMemory({ name, type, stride, space, ...details }: Memory): string {
  const padding = stride === lanesOf(type) ? [] : [['stride', stride]];
  const facts = [...Object.entries(details), ...padding].map((fact) => fact.join(' '));
  return `${space} ${name}: ${type}, ${facts.join(', ')}`;
}

/** A kernel as text for people, in no particular language. */
export function describeKernel(kernel: Kernel): string {
  return [
    ...kernel.uniforms.map(({ name, type }) => `uniform ${name}: ${type}`),
    ...kernel.memories.map(describeMemory),
    ...routinesIn(kernel.body).flatMap(({ name, parameters, result, body }) => [
      `fn ${name}(${parameters.map((each) => `${each.name}: ${each.type}`).join(', ')}): ${result} {`,
      ...bodyLines(body, parameters),
      '}',
    ]),
    `kernel ${kernel.name}${kernel.workgroupSize ? ` in workgroups of ${kernel.workgroupSize}` : ''} {`,
    ...bodyLines(kernel.body),
    '}',
  ].join('\n');
}
