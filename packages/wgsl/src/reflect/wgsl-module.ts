import {
  lanesOf,
  leavesIn,
  roundUp,
  scalarOf,
  supportNarrowTypes,
  traceBeside,
  wordsOf,
} from '@isobit/ir';
import { blaming, complain, WgslError } from '../errors.ts';
import { located } from '../from-wgsl.ts';
import { nameOf, openArrayOf, shapeOf, sizeOf, strideOf } from '../language/types.ts';
import { Cursor } from '../syntax/cursor.ts';
import { parse } from '../syntax/parse.ts';
import { NAME } from '../syntax/tokens.ts';
import {
  attributeOf,
  type Declaration,
  type Definition,
  type FunctionDeclaration,
  type Name,
} from '../syntax/tree.ts';
import { Facts } from '../translate/facts.ts';
import { declarationsByName, type Module, type Overrides } from '../translate/module.ts';
import { Scope } from '../translate/scope.ts';
import { Statements } from '../translate/statements.ts';
import { Variables } from '../translate/variables.ts';
import { checkDeclarations, checkNames } from './checks.ts';
import type {
  Directive,
  EntryInterface,
  OverrideInfo,
  ResourceInfo,
  ResourceType,
} from './interface.ts';
import { staticUsesOf, type StaticUses } from './static-uses.ts';

/** What a shader declares, found without translating its functions. Throws a `WgslError` if it cannot. */
export class WgslModule {
  readonly directives: readonly Directive[];
  /** The `@compute` functions. */
  readonly entries: readonly string[];
  readonly overrides: readonly OverrideInfo[];
  readonly #file: string;
  readonly #declarations: ReadonlyMap<string, Declaration>;
  readonly #uses = new Map<string, StaticUses>();

  constructor(source: string, file: string) {
    supportNarrowTypes();
    const nodes = parse(source, file);
    this.#file = file;
    this.#declarations = declarationsByName(nodes);
    this.directives = directivesIn(source, file);
    checkNames(this.#declarations, this.directives);
    this.entries = nodes.flatMap((node) =>
      node.kind === 'function' && attributeOf(node, 'compute') ? node.name : [],
    );
    const overrides = nodes.filter((node): node is Definition => node.kind === 'override');
    // Their types do not depend on their values.
    const standIns = overrides.flatMap(({ name, type }) => (type ? [[name, 1]] : []));
    this.overrides = this.#evaluate(Object.fromEntries(standIns), (module) => {
      checkDeclarations(nodes, module);
      return overrides.map((node) => ({
        name: node.name,
        id: module.attribute(node, 'id'),
        type: nameOf(module.term(node.name).type),
        hasDefault: node.value !== undefined,
      }));
    });
  }

  overridesOf(entry: string): OverrideInfo[] {
    const { declarations } = this.#usesOf(entry);
    return this.overrides.filter(({ name }) => declarations.has(this.#declarations.get(name)!));
  }

  interfaceOf(entry: string, overrides: Overrides): EntryInterface {
    const { declarations, companions } = this.#usesOf(entry);
    const variables = [...declarations].filter((each): each is Definition => each.kind === 'var');
    return this.#evaluate(overrides, (module) => {
      const resources: ResourceInfo[] = [];
      let [immediate, workgroupBytes] = [undefined as EntryInterface['immediate'], 0];
      for (const variable of variables) {
        const { name, space, at } = variable;
        if (space === 'private') continue;
        const [group, binding] = ['group', 'binding'].map((each) =>
          module.attribute(variable, each),
        );
        if (group !== undefined && binding !== undefined) {
          const rival = resources.find((each) => each.group === group && each.binding === binding);
          if (rival) throw new WgslError(at, `'${name}' has the same binding as '${rival.name}'`);
          const samplers = Array.from(companions.get(variable) ?? [], (each) => each.name);
          const type = blaming(at, () => this.#typeOf(variable, module));
          resources.push({ name, group, binding, type, samplers });
          continue;
        }
        const { type } = blaming(at, () => module.term(name));
        if (space === 'workgroup') {
          workgroupBytes += roundUp(4 * sizeOf(type), 16);
          continue;
        }
        const words = leavesIn(shapeOf(type), '').flatMap((leaf) =>
          Array.from({ length: lanesOf(leaf.type) }, (_, lane) =>
            Math.floor(leaf.offset + lane * wordsOf(scalarOf(leaf.type))),
          ),
        );
        immediate = { name, bytes: roundUp(4 * sizeOf(type), 4), words };
      }
      const sides = attributeOf(this.#entry(entry), 'workgroup_size')?.args ?? [];
      const workgroup = sides.map((side) => module.integer(side, 'a workgroup size'));
      return { resources, immediate, workgroup, workgroupBytes };
    });
  }

  #entry(name: string): FunctionDeclaration {
    return this.#declarations.get(name) as FunctionDeclaration;
  }

  #usesOf(entry: string): StaticUses {
    if (!this.#uses.has(entry))
      this.#uses.set(entry, staticUsesOf([this.#entry(entry)], this.#declarations));
    return this.#uses.get(entry)!;
  }

  #typeOf({ name, space, access, type: stated }: Definition, module: Module): ResourceType {
    const written = this.#unaliased(stated ?? complain(`'${name}' needs a type`));
    if (space === 'uniform' || space === 'storage') {
      const type = module.type(written, new Scope());
      const array = openArrayOf(type);
      const leastBytes = 4 * (sizeOf(type) + (array ? strideOf(array) : 0));
      const mostBytes = array ? Infinity : leastBytes;
      return { kind: 'buffer', space, isWritable: access === 'read_write', leastBytes, mostBytes };
    }
    if (!/^(texture_|sampler)/.test(written.name))
      complain(`'${name}' has a binding, so it needs var<storage> or var<uniform>`);
    const template = written.template.map((each) =>
      each.kind === 'name' ? this.#unaliased(each).name : '',
    );
    return { kind: 'handle', name: written.name, template };
  }

  #unaliased(start: Name): Name {
    let type = start;
    for (let step = 0; step < this.#declarations.size; step++) {
      const declaration = this.#declarations.get(type.name);
      if (declaration?.kind !== 'alias') break;
      type = declaration.type;
    }
    return type;
  }

  #evaluate<R>(overrides: Overrides, work: (module: Module) => R): R {
    const [trace, facts] = [traceBeside(this.#file, []), new Facts()];
    const variables = new Variables(trace, facts, this.#declarations.keys());
    const { module } = new Statements(this.#declarations, { trace, facts, variables }).expressions;
    let result!: R;
    try {
      trace.block(() => {
        module.override(overrides);
        result = work(module);
      });
    } catch (error) {
      throw located(error, `${this.#file}:1:1`, this.#file);
    }
    return result;
  }
}

/** The shader has been parsed, so these are well formed and come first. */
function directivesIn(source: string, file: string): Directive[] {
  if (!/\b(enable|requires)\b/.test(source)) return [];
  const cursor = new Cursor(source, file);
  const directives: Directive[] = [];
  while (cursor.sees('enable', 'requires', 'diagnostic')) {
    const { kind } = cursor.next();
    while (!cursor.takes(';')) {
      const { at } = cursor;
      const token = cursor.next();
      if (token.kind === NAME && (kind === 'enable' || kind === 'requires'))
        directives.push({ kind, name: token.text, at });
    }
  }
  return directives;
}
