/** Translates an entry point into IR. */
import {
  accessOf,
  elementShapeOf,
  EXTENT_UNIFORM,
  forwardVariables,
  simplify,
  statementsIn,
  SUBGROUP_SIZE,
  traceBeside,
  tuneShaders,
  widen,
  withUnwrittenAsInputs,
  type Access,
  type BufferMemory,
  type HostBuffer,
  type Grid,
  type Kernel,
  type NarrowType,
} from '@isobit/ir';
import { blaming, WgslError } from '../errors.ts';
import { leafTypes, openArrayOf, shapeOf, strideOf, type LanesType } from '../language/types.ts';
import {
  attributeOf,
  type Assertion,
  type Declaration,
  type FunctionDeclaration,
} from '../syntax/tree.ts';
import { cellsPerWord } from './cells.ts';
import { Facts } from './facts.ts';
import { builtinValues, inputFor, probeFor } from './inputs.ts';
import { strideIn, type Home } from './memory.ts';
import { declarationsByName, type Module, type Overrides } from './module.ts';
import { showsWorkgroupOrder } from './order.ts';
import { Scope } from './scope.ts';
import { Statements } from './statements.ts';
import { cellsIn, hostTypeOf, Variables, type Handle, type Resource } from './variables.ts';

type Bound<R> = R & { group: number | undefined; binding: number | undefined };

export interface Translation {
  readonly kernel: Kernel & { readonly grid: Grid };
  readonly resources: readonly Bound<Resource>[];
  readonly handles: readonly Bound<Handle>[];
  readonly buffers: readonly HostBuffer[];
}

const MOST_WORKGROUP_SIZE = 1024;

export function translate(
  nodes: readonly (Declaration | Assertion)[],
  entry: FunctionDeclaration,
  overrides: Overrides,
  mostAxes: number,
  bindsUniforms: boolean,
): Translation {
  const declarations = declarationsByName(nodes);
  tuneShaders();
  const facts = new Facts();
  facts.bindsUniforms = bindsUniforms;
  for (;;) {
    const { state } = facts;
    const trace = traceBeside(entry.name, []);
    const variables = new Variables(trace, facts, declarations.keys());
    const statements = new Statements(declarations, { trace, facts, variables });
    const { module } = statements.expressions;
    let grid!: Grid;
    let resources!: Translation['resources'];
    let handles!: Translation['handles'];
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
      const bound = <R extends Resource>(resource: R): Bound<R> => ({
        ...resource,
        group: module.attribute(resource.root, 'group'),
        binding: module.attribute(resource.root, 'binding'),
      });
      resources = variables.resources.map(bound);
      handles = variables.handles.map(bound);
    });
    if (facts.state !== state) continue;

    const arrays = variables.finish(body);
    const inOrder = resources.toSorted((a, b) => nodes.indexOf(a.root) - nodes.indexOf(b.root));
    const buffers = [...inOrder, ...variables.tables.values()].flatMap(({ home }) =>
      home ? bufferFor(home) : [],
    );
    const { host: _host, ...widened } = widen<Kernel>({
      name: entry.name,
      uniforms: [...trace.uniforms, { name: EXTENT_UNIFORM, type: 'u32x3' }],
      memories: [...buffers, ...trace.memories, ...arrays.memories],
      body: arrays.body,
      workgroupSize: facts.usesWorkgroups ? grid.workgroup.reduce((a, b) => a * b) : undefined,
    });
    const kernel = simplify(forwardVariables(widened));
    const read = uniformsRead(kernel);
    for (const axis of [1, 2]) if (read.has(probeFor(axis))) facts.axes = axis + 1;
    if (facts.state !== state) continue;

    const uniforms = kernel.uniforms.filter(({ name }) => read.has(name));
    const { loaded, written } = usesOf(kernel);
    if (facts.countsWorkgroups) grid = { ...grid, isWhole: true };
    const final = withUnwrittenAsInputs({ ...kernel, uniforms, grid });
    if (!facts.usesWorkgroups) facts.showsWorkgroupOrder ||= showsWorkgroupOrder(final, grid);
    if (facts.state !== state) continue;

    return {
      kernel: final as Translation['kernel'],
      resources: inOrder,
      handles: handles.toSorted((a, b) => nodes.indexOf(a.root) - nodes.indexOf(b.root)),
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
  const perWord = cellsPerWord(home.type);
  const [head, element] = [cellsIn(home.type), array ? strideOf(array) * perWord : 0];
  return {
    name: home.memory,
    mixed: scalars.size > 1,
    shape: scalars.has('f16') ? undefined : elementShapeOf(shapeOf(home.type)),
    declared: { head: Math.ceil(head), element: Math.ceil(element), optional },
    ...(perWord > 1 && { packed: bufferFor(home).type as NarrowType }),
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
