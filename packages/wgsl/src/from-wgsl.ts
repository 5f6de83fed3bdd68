import {
  checkOptionNames,
  hazardsOf,
  InputError,
  KernelError,
  needsOf,
  routinesIn,
  supportNarrowTypes,
  validate,
  type BackendName,
  type Hazard,
  type Need,
  type SampledDeclaration,
  type SamplerDeclaration,
  type Shape,
  type StorageDeclaration,
  type TypedKernel,
} from '@isobit/ir';
import { WgslError } from './errors.ts';
import { nameOf, shapeOf } from './language/types.ts';
import { parse } from './syntax/parse.ts';
import {
  attributeOf,
  type Assertion,
  type Declaration,
  type FunctionDeclaration,
} from './syntax/tree.ts';
import { translate, type Translation } from './translate/entry.ts';

export interface WgslOptions {
  /** The `@compute` function to run. It is needed if there are several. */
  readonly entry?: string;
  /** Values for `override` declarations, by name or by `@id`. */
  readonly overrides?: Readonly<Record<string, number | boolean>>;
  /** What errors call the shader. */
  readonly file?: string;
  /** Says that no count will have more axes than this, which can make the kernel faster. */
  readonly dimensions?: 1 | 2 | 3;
  /** Declares that any order of its invocations will do, so that it keeps a device's own atomics. */
  readonly anyOrder?: boolean;
  /** Has no effect, as writes in a loop are counted. */
  readonly maxRounds?: number;
}

/** A buffer or uniform that the entry point uses. */
export interface WgslBinding {
  readonly name: string;
  readonly group: number | undefined;
  readonly binding: number | undefined;
  /** As WGSL spells it. */
  readonly type: string;
  /** Its layout, in 32-bit words. An `f16` takes half of one. */
  readonly shape: Shape;
  /** A `uniform` is given as a value, and the others as buffers. */
  readonly role: 'uniform' | 'read' | 'written';
}

export type Placed = Pick<WgslBinding, 'name' | 'group' | 'binding' | 'type'>;

/** A texture that the entry point uses, and the names of the samplers that it is used with. */
export type WgslTexture = Placed &
  (SampledDeclaration | StorageDeclaration) & { readonly samplers: readonly string[] };

export type WgslSampler = Placed & SamplerDeclaration;

/** Its arguments go by the names of the shader's variables. */
export interface WgslKernel extends TypedKernel {
  readonly bindings: readonly WgslBinding[];
  readonly textures: readonly WgslTexture[];
  readonly samplers: readonly WgslSampler[];
  /** Its `@workgroup_size`. Multiply a number of workgroups by it to get a count. */
  readonly workgroup: readonly [number, number, number];
  /** The features that it uses, which are lowered where a device lacks them. */
  readonly needs: readonly Need[];
  readonly backends: readonly BackendName[];
  /** Its data races. With any, identical bits are not promised. */
  readonly hazards: readonly Hazard[];
}

const BACKENDS: readonly BackendName[] = ['webgpu', 'webgl2', 'cpu'];
const MOST_CHARACTERS = 4_000_000;

/** Reads a WGSL compute shader as a kernel. Throws a `WgslError` that says where, if it cannot. */
export function fromWgsl(source: string, options: WgslOptions = {}): WgslKernel {
  checkOptionNames('fromWgsl', options, [
    'entry',
    'overrides',
    'file',
    'dimensions',
    'anyOrder',
    'maxRounds',
  ]);
  const kernel = readWgsl(source, options);
  // The engine looks its analyses up under this very object.
  return Object.assign(kernel, { hazards: hazardsOf(kernel) });
}

/** The same with no search for races. With `bindsUniforms`, each uniform is given as a buffer. */
export function readWgsl(
  source: string,
  options: WgslOptions & { readonly bindsUniforms?: boolean },
): Omit<WgslKernel, 'hazards'> {
  const { file = 'wgsl', overrides = {}, dimensions = 3 } = options;
  if (typeof source !== 'string') throw new InputError('fromWgsl() takes the text of a shader');
  if (![1, 2, 3].includes(dimensions)) throw new InputError('dimensions must be 1, 2 or 3');
  let at = `${file}:1:1`;
  if (source.length > MOST_CHARACTERS) {
    throw new WgslError(at, `a shader can have ${MOST_CHARACTERS} characters at most`);
  }
  supportNarrowTypes();
  try {
    const nodes = parse(source, file);
    const entry = entryIn(nodes, options.entry, at);
    at = entry.at;
    const translation = translate(nodes, entry, overrides, dimensions, !!options.bindsUniforms);
    const kernel = { ...translation.kernel, ...(options.anyOrder && { anyOrder: true }) };
    validate(kernel);
    const needs = needsOf(kernel).map((need) => ({ ...need, at: need.at ?? at }));
    return {
      ...kernel,
      ...parametersOf(translation, nodes),
      workgroup: kernel.grid.workgroup,
      needs,
      backends: BACKENDS,
    };
  } catch (error) {
    throw located(error, at, file);
  }
}

export function located(error: unknown, at: string, file: string): unknown {
  if (error instanceof KernelError && !(error instanceof WgslError)) {
    const { location, kernel, message } = error;
    const problem = message.slice(
      `kernel "${kernel}"${location ? ` at ${location}` : ''}: `.length,
    );
    return new WgslError(location?.startsWith(`${file}:`) ? location : at, problem);
  }
  // Each kind of nesting has its own limit, but together they can still exhaust the stack.
  const isOverflow = error instanceof Error && /call stack|too much recursion/.test(error.message);
  return isOverflow ? new WgslError(at, 'the shader is nested too deeply') : error;
}

function entryIn(
  nodes: readonly (Declaration | Assertion)[],
  name: string | undefined,
  start: string,
): FunctionDeclaration {
  const entries = nodes.filter(
    (node): node is FunctionDeclaration =>
      node.kind === 'function' && !!attributeOf(node, 'compute'),
  );
  const names = entries.map((entry) => entry.name).join(', ');
  if (entries.length === 0) throw new WgslError(start, 'the shader has no @compute function');
  if (name === undefined && entries.length > 1) {
    throw new WgslError(entries[1].at, `there are several entry points, so name one: ${names}`);
  }
  const entry = name === undefined ? entries[0] : entries.find((each) => each.name === name);
  if (entry) return entry;
  throw new WgslError(entries[0].at, `there is no entry point "${name}", only ${names}`);
}

function parametersOf(
  { kernel: { memories, body }, resources, handles, buffers }: Translation,
  nodes: readonly (Declaration | Assertion)[],
): Pick<WgslKernel, 'bindings' | 'textures' | 'samplers' | 'host'> {
  const bindings = resources.map(({ root: { name }, type, group, binding }): WgslBinding => {
    const memory = memories.find((each) => each.name === name);
    const role =
      memory?.space !== 'buffer' ? 'uniform' : memory.access === 'input' ? 'read' : 'written';
    return { name, group, binding, type: nameOf(type), shape: shapeOf(type), role };
  });
  const composites = bindings
    .filter(({ role }) => role === 'uniform')
    .map(({ name, shape }) => ({ name, shape }));
  const unused = nodes.flatMap((node) => {
    const isResource = node.kind === 'var' && attributeOf(node, 'binding');
    return isResource && ![...resources, ...handles].some(({ root }) => root === node)
      ? node.name
      : [];
  });
  const calls = routinesIn(body).flatMap(({ texture }) => texture ?? []);
  const samplersOf = (name: string): string[] => [
    ...new Set(calls.flatMap(({ texture, sampler }) => (texture === name && sampler) || [])),
  ];
  const placed = handles.map(({ root: { name }, type, group, binding }) => ({
    name,
    group,
    binding,
    type: type.name,
    ...type.declaration,
  }));
  const declared = handles.map(({ root: { name }, type }) => ({ name, ...type.declaration }));
  return {
    bindings,
    textures: placed.flatMap((each) =>
      each.kind === 'sampler' ? [] : { ...each, samplers: samplersOf(each.name) },
    ),
    samplers: placed.filter((each) => each.kind === 'sampler'),
    host: { composites, unused, buffers, ...(declared.length > 0 && { textures: declared }) },
  };
}
