import {
  accessOf,
  buffersOf,
  Names,
  printBlock,
  reachable,
  routinesIn,
  statementsIn,
  wordLiteral,
  type Access,
  type Block,
  type Builtin,
  type Dialect,
  type Kernel,
  type Routine,
  type Statement,
  type Target,
} from '@isobit/ir';
import { usesOf } from './accesses.ts';
import { ACCESSOR_LOCALS, Accessors } from './accessors.ts';
import { plainRegions, type Arrangement } from './arrangement.ts';
import { declareArrays } from './arrays.ts';
import { formOf } from './form.ts';
import { constantText, operationText, shuffleText, subgroupText } from './operations.ts';
import { paramsOf, paramsText, type Params } from './params.ts';
import { isReserved } from './reserved.ts';
import { call, typeName } from './spelling.ts';

/** What to lower a kernel for, before `toWgsl`. */
export const WGSL_TARGET: Target = { ieee: false, lacks: ['mulHigh'] };

export const DEFAULT_WORKGROUP_SIZE = 64;

/** What the entry point calls its own values. */
const ENTRY_LOCALS = [
  'grid',
  'global_id',
  'group_id',
  'group',
  'local_id',
  'lane_index',
  'lane_count',
];

/**
 * The compute shader for a kernel that is lowered for `WGSL_TARGET` and has no collectives. By
 * default its count comes from the host and each buffer has one binding.
 */
export function toWgsl(kernel: Kernel, arrangement: Partial<Arrangement> = {}): string {
  return buildShader(kernel, {
    workgroupSize: DEFAULT_WORKGROUP_SIZE,
    deviceCount: false,
    launch: 'grid',
    fitting: [],
    pageWords: 0x2000000,
    regions: plainRegions(kernel),
    ...arrangement,
  }).code;
}

export function buildShader(
  source: Kernel,
  arrangement: Arrangement,
): { code: string; params: Params } {
  const { kernel, span, endAtCount } = formOf(source);
  const count = arrangement.deviceCount ? 'launch.count' : 'params.count';
  const names = new Names(isReserved, [...ACCESSOR_LOCALS, ...ENTRY_LOCALS]);
  const params = paramsOf(kernel, arrangement);
  const uses = usesOf(kernel);
  const { bindings, arrays, homes } = declareArrays(kernel, arrangement, params, uses, names);
  const accessorNames = new Map<Access, string>();
  const accessors = homes.flatMap((home) => {
    const { name } = home.memory;
    const length = endAtCount.includes(name) ? `min(${home.length}, ${count})` : home.length;
    const own = new Accessors({ ...home, length }, names);
    for (const use of uses.get(name)!) {
      const fits = use.bound !== undefined && arrangement.fitting.includes(name);
      accessorNames.set(use.access, own.nameFor({ ...use, isInside: use.isInside || fits }));
    }
    return own.functions;
  });
  const routines = new Map(routinesIn(kernel.body).map((each) => [each, names.claim(each.name)]));
  const fenced = fencedBarriers(source, kernel.body);

  const helpers = new Map<string, string>();
  const builtins = new Set<Builtin>();
  const builtin = (name: Builtin): { code: string } => {
    builtins.add(name);
    return { code: name === 'count' ? count : BUILTIN_NAMES[name] };
  };
  const dialect: Dialect = {
    endlessLoop: 'loop',
    constant: (constant) => constantText(constant, helpers),
    declaration: (name, _, value, mutable) => `${mutable ? 'var' : 'let'} ${name} = ${value}`,
    discard: (value) => `_ = ${value}`,
    effect(statement, print) {
      if (statement.kind === 'barrier') {
        return [...(fenced.has(statement) ? ['storageBarrier();'] : []), 'workgroupBarrier();'];
      }
      const { index, value } = statement;
      return [`${call(accessorNames.get(statement)!, print(index), print(value)).code};`];
    },
    expression(expression, type, print) {
      switch (expression.kind) {
        case 'op':
          return operationText(expression, type, print, helpers);
        case 'shuffle':
          return shuffleText(expression, type, print);
        case 'subgroup':
          return subgroupText(expression, type, print, helpers, () => builtin('subgroupSize'));
        case 'vote':
          helpers.set(VOTE, VOTE_TEXT);
          return call(VOTE, print(expression.args[0]), builtin('localIndex'));
        case 'call':
          return call(routines.get(expression.routine)!, ...expression.args.map(print));
        case 'builtin':
          return builtin(expression.builtin);
        case 'uniform': {
          const position = kernel.uniforms.findIndex(({ name }) => name === expression.uniform);
          return { code: `params.${params.uniforms[position].name}` };
        }
        case 'length': {
          const slot = buffersOf(kernel).findIndex(({ name }) => name === expression.memory);
          return { code: `params.${params.lengths[slot].name}` };
        }
        case 'load':
          return call(accessorNames.get(expression)!, print(expression.index));
        case 'atomic': {
          const operands = [expression.index, ...expression.args];
          return call(accessorNames.get(expression)!, ...operands.map(print));
        }
      }
    },
  };

  const functions = [...routines].map(([each, name]) => routineText(each, name, dialect, names));
  const body = printBlock(reachable(kernel.body), dialect, names.nested());
  const needsSubgroups =
    builtins.has('subgroupLane') || builtins.has('subgroupSize') || hasSubgroupOp(kernel.body);
  const sections = [
    `// Kernel ${new Names(() => false).claim(kernel.name)}, generated by isobit.`,
    needsSubgroups ? 'enable subgroups;' : '',
    paramsText(params),
    arrangement.deviceCount ? 'struct Launch {\n  grid: vec3u,\n  count: u32,\n}' : '',
    [
      '@group(0) @binding(0) var<uniform> params: Params;',
      ...bindings,
      ...(arrangement.deviceCount
        ? [`@group(1) @binding(${bindings.length}) var<uniform> launch: Launch;`]
        : []),
      ...arrays,
    ].join('\n'),
    ...helpers.values(),
    ...accessors,
    ...functions,
    [...entryHead(kernel, arrangement, builtins, count, span), ...body, '}'].join('\n'),
  ];
  return { code: `${sections.filter(Boolean).join('\n\n')}\n`, params };
}

const VOTE = 'any_in_workgroup';
/** Only `workgroupUniformLoad` gives a value that WGSL takes for uniform. */
const VOTE_TEXT = `var<workgroup> votes_cast: atomic<u32>;
var<workgroup> votes_counted: u32;

fn ${VOTE}(vote: bool, local: u32) -> bool {
  if (vote) { atomicStore(&votes_cast, 1u); }
  workgroupBarrier();
  if (local == 0u) { votes_counted = atomicExchange(&votes_cast, 0u); }
  return workgroupUniformLoad(&votes_counted) != 0u;
}`;

const BUILTIN_NAMES = {
  index: 'index',
  localIndex: 'local_id.x',
  workgroupIndex: 'group',
  subgroupLane: 'lane_index',
  subgroupSize: 'lane_count',
};

function entryHead(
  kernel: Kernel,
  arrangement: Arrangement,
  builtins: ReadonlySet<Builtin>,
  count: string,
  span: number,
): string[] {
  const size = kernel.workgroupSize ?? arrangement.workgroupSize;
  const first = `group * ${wordLiteral(size)}`;
  const { launch } = arrangement;
  const isRow = launch === 'row' || launch === 'full';
  const place = isRow ? 'group_id.x' : 'group_id.x + grid.x * (group_id.y + grid.y * group_id.z)';
  const lowest = kernel.workgroupSize ? first : span > 1 ? `index * ${span}u` : 'index';
  return [
    `@compute @workgroup_size(${size})`,
    'fn main(',
    isRow
      ? '  @builtin(global_invocation_id) global_id: vec3u,'
      : '  @builtin(num_workgroups) grid: vec3u,',
    '  @builtin(workgroup_id) group_id: vec3u,',
    // With `local_invocation_index` instead, a simple map takes twice as long on lavapipe.
    '  @builtin(local_invocation_id) local_id: vec3u,',
    ...(builtins.has('subgroupLane')
      ? ['  @builtin(subgroup_invocation_id) lane_index: u32,']
      : []),
    ...(builtins.has('subgroupSize') ? ['  @builtin(subgroup_size) lane_count: u32,'] : []),
    ') {',
    `  let group = ${launch === 'slice' ? 'params.first_group + ' : ''}${place};`,
    `  let index = ${isRow ? 'global_id.x' : `${first} + local_id.x`};`,
    // The grid is rounded up. Where there may be barriers, only whole workgroups can leave.
    ...(launch === 'full' ? [] : [`  if (${lowest} >= ${count}) { return; }`]),
  ];
}

function routineText(routine: Routine, name: string, dialect: Dialect, outer: Names): string {
  const names = outer.nested();
  const spelled = new Map(routine.parameters.map((each) => [each.id, names.claim(each.name)]));
  const parameters = routine.parameters.map(
    ({ id, type }) => `${spelled.get(id)}: ${typeName(type)}`,
  );
  // Compilers warn of a last `return` that no path comes to.
  return [
    `fn ${name}(${parameters.join(', ')}) -> ${typeName(routine.result)} {`,
    ...printBlock(reachable(routine.body), dialect, names, spelled),
    '}',
  ].join('\n');
}

function hasSubgroupOp(body: Block): boolean {
  return statementsIn(body).some(
    (statement) => statement.kind === 'let' && statement.expression.kind === 'subgroup',
  );
}

/** The barriers that must also order storage: those that an access to a shared buffer can precede. */
function fencedBarriers(source: Kernel, body: Block): Set<Statement> {
  const shared = buffersOf(source).filter(({ access }) => access === 'storage');
  const touchesShared = (statement: Statement): boolean =>
    shared.some(({ name }) => name === accessOf(statement)?.memory);
  const first = body.findIndex((statement) => statementsIn([statement]).some(touchesShared));
  return new Set(first < 0 ? [] : statementsIn(body.slice(first)));
}
