/** What a shader declares outside its functions. Each name is worked out when it is first used. */
import { InputError } from '@isobit/ir';
import { blaming, complain, WgslError } from '../errors.ts';
import { concrete, constantOf, expect, integerIn, lanesIn, type Datum } from '../language/datum.ts';
import {
  elementOf,
  lanesType,
  nameOf,
  openArrayOf,
  sizeOf,
  structType,
  type Element,
  type WgslType,
} from '../language/types.ts';
import {
  attributeOf,
  spaceNamed,
  type Assertion,
  type Declaration,
  type Definition,
  type Expression,
  type Field,
  type Name,
  type StructDeclaration,
} from '../syntax/tree.ts';
import { Scope, type Term } from './scope.ts';
import type { Variables } from './variables.ts';

export type Overrides = Readonly<Record<string, number | boolean>>;

/** Works out the expressions that declarations hold. */
export interface Evaluator {
  value(node: Expression, scope: Scope): Datum;
  /** A definition's type, and its first value if it gives one. */
  initial(definition: Definition, scope: Scope): [WgslType, Datum | undefined];
}

const SUFFIXES: Record<string, Element> = { f: 'f32', i: 'i32', u: 'u32' };
const SPACES = ['function', 'private', 'workgroup', 'uniform', 'storage'];
const MOST_TYPE_WORDS = 0x3fffffff;
const MOST_DEPENDENCIES = 128;

export function declarationsByName(
  nodes: readonly (Declaration | Assertion)[],
): Map<string, Declaration> {
  const declarations = new Map<string, Declaration>();
  for (const node of nodes) {
    if (node.kind === 'assert') continue;
    if (declarations.has(node.name)) {
      throw new WgslError(node.at, `'${node.name}' is already declared`);
    }
    declarations.set(node.name, node);
  }
  return declarations;
}

export class Module {
  readonly declarations: ReadonlyMap<string, Declaration>;
  readonly #evaluator: Evaluator;
  readonly #variables: Variables;
  readonly #overridden = new Map<Declaration, number | boolean>();
  readonly #known = new Map<Declaration, Term | WgslType>();
  readonly #open = new Set<Declaration>();

  constructor(
    declarations: ReadonlyMap<string, Declaration>,
    evaluator: Evaluator,
    variables: Variables,
  ) {
    this.declarations = declarations;
    this.#evaluator = evaluator;
    this.#variables = variables;
  }

  /** An override is named by its identifier, or by the number in its `@id`. */
  override(overrides: Overrides): void {
    const all = [...this.declarations.values()].filter(
      (each): each is Definition => each.kind === 'override',
    );
    for (const [key, value] of Object.entries(overrides)) {
      const found = all.find(
        (each) => each.name === key || String(this.attribute(each, 'id')) === key,
      );
      if (!found) {
        const names = all.map(({ name }) => name).join(', ') || 'none';
        throw new InputError(`the shader has no override "${key}"; it has ${names}`);
      }
      this.#overridden.set(found, value);
    }
  }

  /** The number in an attribute such as `@binding(2)`. */
  attribute(node: Pick<Field, 'attributes'>, name: string): number | undefined {
    const attribute = attributeOf(node, name);
    if (!attribute) return undefined;
    return this.integer(attribute.args[0], `@${name}`);
  }

  integer(node: Expression, what: string, scope = new Scope()): number {
    return blaming(node.at, () => integerIn(this.#evaluator.value(node, scope), what));
  }

  #once<R extends Term | WgslType>(declaration: Declaration, work: () => R): R {
    if (!this.#known.has(declaration)) {
      if (this.#open.has(declaration)) complain(`'${declaration.name}' is defined by itself`);
      if (this.#open.size >= MOST_DEPENDENCIES) {
        complain(`declarations can depend on each other ${MOST_DEPENDENCIES} deep at most`);
      }
      this.#open.add(declaration);
      this.#known.set(declaration, blaming(declaration.at, work));
      this.#open.delete(declaration);
    }
    return this.#known.get(declaration) as R;
  }

  term(name: string): Term {
    const declaration = this.declarations.get(name) ?? complain(`'${name}' is not declared`);
    if (!('value' in declaration)) complain(`'${name}' is a ${declaration.kind}, not a value`);
    return this.#once(declaration, () => {
      if (declaration.kind === 'override') return this.#overrideValue(declaration);
      const [type, first] = this.#evaluator.initial(declaration, new Scope());
      if (first && !first.constant) complain(`the value of '${name}' must be a constant`);
      if (declaration.kind === 'const') return first!;
      const { space, access } = declaration;
      if (!SPACES.slice(1).includes(space!)) {
        complain(`'${name}' needs var<storage>, var<uniform>, var<private> or var<workgroup>`);
      }
      if (access && (space !== 'storage' || !['read', 'read_write'].includes(access))) {
        complain(`a ${space} variable cannot have the access mode '${access}'`);
      }
      return this.#variables.atModuleScope(declaration, type, first);
    });
  }

  #overrideValue(declaration: Definition): Datum {
    const { name, value } = declaration;
    const given = this.#overridden.get(declaration);
    const isReplaced = given !== undefined && declaration.type;
    const needed = isReplaced ? { ...declaration, value: undefined } : declaration;
    const [type, first] = this.#evaluator.initial(needed, new Scope());
    if (type.kind !== 'lanes' || type.lanes > 1) complain('an override must be a scalar');
    if (given === undefined) {
      if (!value) complain(`the override '${name}' has no default, and no value was given`);
      return first!.constant ? concrete(first!) : complain(`'${name}' must be a constant`);
    }
    if (typeof given !== 'number' && typeof given !== 'boolean') {
      complain(`the override '${name}' takes a number or a boolean`);
    }
    return constantOf(type.scalar, [Number(type.scalar === 'bool' ? Boolean(given) : given)]);
  }

  assert({ at, condition }: Assertion, scope: Scope): void {
    blaming(at, () => {
      const holds = expect(this.#evaluator.value(condition, scope), lanesType('bool'));
      if (!holds.constant) complain('const_assert takes a constant');
      if (!lanesIn(holds)[0]) complain('this const_assert is false');
    });
  }

  type(node: Expression, scope: Scope): WgslType {
    return blaming(node.at, () => {
      if (node.kind !== 'name') complain('expected a type');
      return this.findType(node, scope) ?? complain(`'${node.name}' is not a type`);
    });
  }

  findType(node: Name, scope: Scope): WgslType | undefined {
    if (scope.find(node.name)) return undefined;
    const declaration = this.declarations.get(node.name);
    if (!declaration) return this.#predeclared(node, scope);
    if (node.template.length > 0) complain(`'${node.name}' takes no template arguments`);
    if (declaration.kind === 'struct')
      return this.#once(declaration, () => this.#struct(declaration));
    if (declaration.kind !== 'alias') return undefined;
    return this.#once(declaration, () => this.type(declaration.type, new Scope()));
  }

  #predeclared({ name, template }: Name, scope: Scope): WgslType | undefined {
    if (/^(f16|(vec\d|mat\dx\d)h)$/.test(name)) complain('f16 is not supported');
    if (name === 'buffer') complain('buffer views are not supported: declare an array<u32>');
    if (/^(texture_|sampler)/.test(name)) {
      complain(`${name} is not supported: pass the texels in a storage buffer`);
    }
    const takes = (least: number, most = least): void => {
      if (template.length >= least && template.length <= most) return;
      complain(`${name} takes ${least} template argument${least === 1 ? '' : 's'}`);
    };
    const scalarIn = (allowed: readonly string[]): Element => {
      takes(1);
      const type = this.type(template[0], scope);
      if (!allowed.includes(nameOf(type))) complain(`${name} cannot hold ${nameOf(type)}`);
      return elementOf(type)!;
    };

    if (/^(bool|[fiu]32)$/.test(name)) return (takes(0), lanesType(name as Element));
    const [, columns, lanes, suffix] = /^(?:vec|mat([234])x)([234])([fiu]?)$/.exec(name) ?? [];
    if (lanes && !(columns && /[iu]/.test(suffix))) {
      if (suffix) takes(0);
      const scalar =
        SUFFIXES[suffix] ?? scalarIn(columns ? ['f32'] : ['f32', 'i32', 'u32', 'bool']);
      const element = lanesType(scalar, Number(lanes));
      return columns ? { kind: 'matrix', element, length: Number(columns) } : element;
    }
    if (name === 'atomic') return { kind: 'atomic', scalar: scalarIn(['i32', 'u32']) as 'u32' };
    if (name === 'array') return (takes(1, 2), this.#array(template, scope));
    if (name !== 'ptr') return undefined;
    takes(2, 3);
    const space = template[0].kind === 'name' ? spaceNamed(template[0].name) : '';
    if (!SPACES.includes(space)) complain(`expected one of ${SPACES.join(', ')}`);
    return { kind: 'pointer', space, target: this.type(template[1], scope) };
  }

  #array([inner, count]: readonly Expression[], scope: Scope): WgslType {
    const element = this.type(inner, scope);
    if (element.kind === 'pointer' || openArrayOf(element)) {
      complain(`an array cannot hold ${nameOf(element)}`);
    }
    const length = count ? this.integer(count, "an array's length", scope) : 0;
    if (count && length < 1) complain(`an array's length must be positive, not ${length}`);
    return withinLimit({ kind: 'array', element, length });
  }

  #struct({ name, members }: StructDeclaration): WgslType {
    const names = new Set<string>();
    const fields = members.map((member) =>
      blaming(member.at, () => {
        if (names.size === names.add(member.name).size) {
          complain(`'${member.name}' is already declared`);
        }
        const type = this.type(member.type, new Scope());
        const isLastArray = member === members.at(-1) && type.kind === 'array';
        if (type.kind === 'pointer' || (openArrayOf(type) && !isLastArray)) {
          complain(`this member cannot be ${nameOf(type)}`);
        }
        const [align, bytes] = ['align', 'size'].map((each) => this.attribute(member, each));
        if (align !== undefined && (align < 4 || align & (align - 1))) {
          complain('@align must be a power of two, and at least 4');
        }
        if (bytes !== undefined && (bytes < 4 * sizeOf(type) || openArrayOf(type))) {
          complain(`@size is too small for ${nameOf(type)}`);
        }
        const [alignment, size] = [align, bytes].map((each) => each && Math.ceil(each / 4));
        return { name: member.name, type, alignment, size };
      }),
    );
    return withinLimit(structType(name, fields));
  }
}

function withinLimit(type: WgslType): WgslType {
  return sizeOf(type) <= MOST_TYPE_WORDS ? type : complain(`${nameOf(type)} is larger than 4 GiB`);
}
