/** Translates an entry point into IR. */
import {
  accessOf,
  define,
  elementShapeOf,
  EXTENT_UNIFORM,
  invocationCount,
  invocationIndex,
  simplify,
  statementsIn,
  SUBGROUP_SIZE,
  traceBeside,
  u32,
  u32x3,
  withUnwrittenAsInputs,
  type Access,
  type BufferMemory,
  type HostBuffer,
  type Grid,
  type Kernel,
  type Value,
} from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import { blaming, complain, WgslError } from '../errors.ts';
import { composite, datumOf, expect, type Datum } from '../language/datum.ts';
import {
  leafTypes,
  openArrayOf,
  shapeOf,
  sizeOf,
  strideOf,
  type LanesType,
} from '../language/types.ts';
import {
  attributeOf,
  type Assertion,
  type Declaration,
  type Field,
  type FunctionDeclaration,
} from '../syntax/tree.ts';
import { Facts } from './facts.ts';
import { strideIn, type Home } from './memory.ts';
import { declarationsByName, type Module, type Overrides } from './module.ts';
import { Scope } from './scope.ts';
import { Statements } from './statements.ts';
import { hostTypeOf, Variables, type Resource } from './variables.ts';

export interface Translation {
  readonly kernel: Kernel & { readonly grid: Grid };
  readonly resources: readonly (Resource & { group?: number; binding?: number })[];
  readonly buffers: readonly HostBuffer[];
}

type Triple = [Word, Word, Word];

/** Stands for an id along an axis that is thought to be unused. If it is read, that was wrong. */
const probeFor = (axis: number): string => `axis ${axis}`;
const MOST_WORKGROUP_SIZE = 1024;

export function translate(
  nodes: readonly (Declaration | Assertion)[],
  entry: FunctionDeclaration,
  overrides: Overrides,
  mostAxes: number,
): Translation {
  const declarations = declarationsByName(nodes);
  const facts = new Facts();
  for (;;) {
    const { state } = facts;
    const trace = traceBeside(entry.name, []);
    const variables = new Variables(trace, facts, declarations.keys());
    const statements = new Statements(declarations, { trace, facts, variables });
    const { module } = statements.expressions;
    let grid!: Grid;
    let resources!: Translation['resources'];
    const body = trace.block(() => {
      module.override(overrides);
      for (const node of nodes) if (node.kind === 'assert') module.assert(node, new Scope());
      const workgroup = workgroupOf(entry, module);
      facts.axes = Math.max(facts.axes, workgroup.findLastIndex((side) => side > 1) + 1);
      grid = { axes: facts.axes, dimensions: Math.max(mostAxes, facts.axes), workgroup };
      const builtins = builtinValues(grid, facts, mostAxes);
      const scope = new Scope();
      for (const parameter of entry.parameters) {
        blaming(parameter.at, () =>
          scope.declare(parameter.name, inputFor(parameter, module, builtins)),
        );
      }
      blaming(entry.at, () => statements.entry(entry, scope));
      resources = variables.resources.map((resource) => ({
        ...resource,
        group: module.attribute(resource.root, 'group'),
        binding: module.attribute(resource.root, 'binding'),
      }));
    });
    if (facts.state !== state) continue;

    const arrays = variables.finish(body);
    const inOrder = resources.toSorted((a, b) => nodes.indexOf(a.root) - nodes.indexOf(b.root));
    const buffers = [...inOrder, ...variables.tables.values()].flatMap(({ home }) =>
      home ? bufferFor(home) : [],
    );
    const kernel = simplify({
      name: entry.name,
      uniforms: [...trace.uniforms, { name: EXTENT_UNIFORM, type: 'u32x3' }],
      memories: [...buffers, ...arrays.memories],
      body: arrays.body,
      workgroupSize: facts.usesWorkgroups ? grid.workgroup.reduce((a, b) => a * b) : undefined,
    });
    const read = uniformsRead(kernel);
    for (const axis of [1, 2]) if (read.has(probeFor(axis))) facts.axes = axis + 1;
    if (facts.state !== state) continue;

    const uniforms = kernel.uniforms.filter(({ name }) => read.has(name));
    const { loaded, written } = usesOf(kernel);
    const final = withUnwrittenAsInputs({ ...kernel, uniforms, grid });
    return {
      kernel: final as Translation['kernel'],
      resources: inOrder,
      buffers: [
        ...inOrder.flatMap(({ home }) =>
          home ? hostBufferFor(home, written.has(home.memory) && !loaded.has(home.memory)) : [],
        ),
        ...Array.from(variables.tables.values(), ({ home, contents }) => ({
          name: home.memory,
          contents,
        })),
      ],
    };
  }
}

function usesOf({ body }: Kernel): Record<'loaded' | 'written', Set<string>> {
  const uses = { loaded: new Set<string>(), written: new Set<string>() };
  for (const statement of statementsIn(body)) {
    const access = accessOf(statement) as (Access & { kind: string; op?: string }) | undefined;
    if (access)
      uses[access.kind === 'load' || access.op === 'load' ? 'loaded' : 'written'].add(
        access.memory,
      );
  }
  return uses;
}

function uniformsRead({ body }: Kernel): Set<string> {
  return new Set(
    statementsIn(body).flatMap((each) =>
      each.kind === 'let' && each.expression.kind === 'uniform' ? each.expression.uniform : [],
    ),
  );
}

function bufferFor(home: Home): BufferMemory {
  const stride = strideIn(home);
  return {
    space: 'buffer',
    access: home.root.access === 'read_write' ? 'storage' : 'input',
    name: home.memory,
    type: hostTypeOf(home.type, stride),
    stride,
  };
}

function hostBufferFor(home: Home, optional: boolean): HostBuffer {
  const array = openArrayOf(home.type);
  const scalars = new Set(leafTypes(home.type).map((leaf) => (leaf as LanesType).scalar));
  return {
    name: home.memory,
    mixed: scalars.size > 1,
    shape: elementShapeOf(shapeOf(home.type)),
    declared: { head: sizeOf(home.type), element: array ? strideOf(array) : 0, optional },
  };
}

function workgroupOf(entry: FunctionDeclaration, module: Module): Grid['workgroup'] {
  const attribute = attributeOf(entry, 'workgroup_size');
  if (!attribute) throw new WgslError(entry.at, `'${entry.name}' needs a @workgroup_size`);
  if (entry.result) throw new WgslError(entry.result.at, 'a compute shader returns nothing');
  const lanes = module.attribute(entry, 'subgroup_size') ?? SUBGROUP_SIZE;
  if (lanes !== SUBGROUP_SIZE) {
    throw new WgslError(
      entry.at,
      `a subgroup has ${SUBGROUP_SIZE} lanes on every back end, not ${lanes}`,
    );
  }
  const sides = attribute.args.map((arg) => module.integer(arg, 'a workgroup size'));
  const [x, y = 1, z = 1] = sides;
  if (sides.length <= 3 && Math.min(x, y, z) >= 1 && x * y * z <= MOST_WORKGROUP_SIZE)
    return [x, y, z];
  throw new WgslError(
    attribute.at,
    `expected one to three positive sizes, for ${MOST_WORKGROUP_SIZE} invocations at most`,
  );
}

/** A position in a box of `axes` dimensions, with x varying fastest. */
function unflatten(index: Word, [width, height]: readonly Word[], axes: number): Triple {
  if (axes === 1) return [index, u32(0), u32(0)];
  const row = index.div(width);
  return axes === 2
    ? [index.rem(width), row, u32(0)]
    : [index.rem(width), row.rem(height), row.div(height)];
}

/** Makes each of WGSL's built-in inputs. Where workgroups do nothing, they exist only in the ids. */
function builtinValues(
  { axes, workgroup }: Grid,
  facts: Facts,
  mostAxes: number,
): Record<string, () => Value> {
  const own = (builtin: 'localIndex' | 'workgroupIndex'): Word =>
    define('u32', { kind: 'builtin', builtin });
  const sides = workgroup.map((side) => u32(side));
  const extent =
    axes === 1
      ? [invocationCount(), u32(1), u32(1)]
      : define('u32x3', { kind: 'uniform', uniform: EXTENT_UNIFORM }).lanes();
  const groups = extent.map((size, k) => size.add(workgroup[k] - 1).div(sides[k]));
  let global = unflatten(invocationIndex(), extent, axes);
  let local = global.map((id, k) => id.rem(sides[k]));
  let group = global.map((id, k) => id.div(sides[k]));
  let localIndex = local[0].add(local[1].add(local[2].mul(sides[1])).mul(sides[0]));
  if (facts.usesWorkgroups) {
    localIndex = own('localIndex');
    local = unflatten(
      localIndex,
      sides,
      workgroup.findLastIndex((side, k) => side > 1 || k === 0) + 1,
    );
    group = unflatten(own('workgroupIndex'), groups, axes);
    if (axes > 1) global = group.map((id, k) => id.mul(sides[k]).add(local[k])) as Triple;
  }
  const probed = (ids: readonly Word[]) => (): Value =>
    u32x3(
      ...ids.map((id, k) =>
        k < axes || k >= mostAxes ? id : define('u32', { kind: 'uniform', uniform: probeFor(k) }),
      ),
    );
  const flattened =
    (ids: readonly Word[], [width, height]: readonly Word[]) =>
    (): Value => {
      const [x, y, z] = probed(ids)().lanes() as Word[];
      return z.mul(height).add(y).mul(width).add(x);
    };
  return {
    global_invocation_id: probed(global),
    global_invocation_index: flattened(
      global,
      groups.map((count, k) => count.mul(sides[k])),
    ),
    workgroup_index: flattened(group, groups),
    workgroup_id: probed(group),
    num_workgroups: probed(groups),
    local_invocation_id: () => u32x3(...local),
    local_invocation_index: () => localIndex,
    subgroup_invocation_id: () => localIndex.rem(SUBGROUP_SIZE),
    subgroup_size: () => u32(SUBGROUP_SIZE),
    subgroup_id: () => localIndex.div(SUBGROUP_SIZE),
    num_subgroups: () => u32(Math.ceil(workgroup.reduce((a, b) => a * b) / SUBGROUP_SIZE)),
  };
}

/** The value of an entry point's parameter: a built-in input, or a struct of them. */
function inputFor(field: Field, module: Module, builtins: Record<string, () => Value>): Datum {
  return blaming(field.at, () => {
    const type = module.type(field.type, new Scope());
    const declaration = type.kind === 'struct' && module.declarations.get(type.name);
    if (declaration && declaration.kind === 'struct') {
      const members = declaration.members.map((member) => inputFor(member, module, builtins));
      return composite(type, members);
    }
    const [which] = attributeOf(field, 'builtin')?.args ?? [];
    if (which?.kind !== 'name') complain(`'${field.name}' needs a @builtin attribute`);
    if (!Object.hasOwn(builtins, which.name)) complain(`@builtin(${which.name}) is not supported`);
    return expect(datumOf(builtins[which.name]()), type);
  });
}
