/** What a shader declares outside its functions. Each name is worked out when it is first used. */
import { InputError } from '@isobit/ir';
import { blaming, complain, WgslError } from '../errors.ts';
import { concrete, constantOf, expect, integerIn, lanesIn, type Datum } from '../language/datum.ts';
import {
  alignmentOf,
  lanesType,
  nameOf,
  openArrayOf,
  sizeOf,
  structType,
  type WgslType,
} from '../language/types.ts';
import {
  attributeOf,
  type Assertion,
  type Declaration,
  type Definition,
  type Expression,
  type Field,
  type Name,
  type StructDeclaration,
} from '../syntax/tree.ts';
import { predeclaredType, SPACES, withinLimit } from './predeclared-types.ts';
import { Scope, type Term } from './scope.ts';
import type { Variables } from './variables.ts';

export type Overrides = Readonly<Record<string, number | boolean>>;

/** Works out the expressions that declarations hold. */
export interface Evaluator {
  value(node: Expression, scope: Scope): Datum;
  /** A definition's type, and its first value if it gives one. */
  initial(definition: Definition, scope: Scope): [WgslType, Datum | undefined];
}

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
      if (type.kind === 'handle') return this.#variables.handle(declaration, type);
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
    if (!declaration) {
      return predeclaredType(node, {
        type: (inner) => this.type(inner, scope),
        integer: (inner, what) => this.integer(inner, what, scope),
      });
    }
    if (node.template.length > 0) complain(`'${node.name}' takes no template arguments`);
    if (declaration.kind === 'struct')
      return this.#once(declaration, () => this.#struct(declaration));
    if (declaration.kind !== 'alias') return undefined;
    return this.#once(declaration, () => this.type(declaration.type, new Scope()));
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
        if (
          type.kind === 'pointer' ||
          type.kind === 'handle' ||
          (openArrayOf(type) && !isLastArray)
        ) {
          complain(`this member cannot be ${nameOf(type)}`);
        }
        const [align, bytes] = ['align', 'size'].map((each) => this.attribute(member, each));
        const least = Math.min(4 * alignmentOf(type), 4);
        if (align !== undefined && (align < least || align & (align - 1))) {
          complain(`@align must be a power of two, and at least ${least}`);
        }
        if (bytes !== undefined && (bytes < 4 * sizeOf(type) || openArrayOf(type))) {
          complain(`@size is too small for ${nameOf(type)}`);
        }
        const [alignment, size] = [align, bytes].map(
          (each) => each && Math.ceil(each / least) * (least / 4),
        );
        return { name: member.name, type, alignment, size };
      }),
    );
    return withinLimit(structType(name, fields));
  }
}
