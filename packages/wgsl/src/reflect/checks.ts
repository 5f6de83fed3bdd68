/** What makes a shader invalid whether or not a compute entry point comes to it. */
import { isTextureFormat } from '@isobit/ir';
import { blaming, WgslError } from '../errors.ts';
import { attributeOf, spaceNamed, type Assertion, type Declaration } from '../syntax/tree.ts';
import type { Module } from '../translate/module.ts';
import { SPACES } from '../translate/predeclared-types.ts';
import { Scope } from '../translate/scope.ts';
import type { Directive } from './interface.ts';
import { staticUsesOf } from './static-uses.ts';

const TYPE =
  /^(bool|[fiu]32|f16|(vec|mat\dx)\d[fhiu]?|array|atomic|ptr|buffer|texture_\w+|sampler(_comparison)?)$/;
const ACCESS = /^(read|write|read_write)$/;
const HALF_TYPE = /^(f16|(vec|mat\dx)\dh)$/;

const isPredeclared = (name: string): boolean =>
  TYPE.test(name) ||
  ACCESS.test(name) ||
  SPACES.includes(spaceNamed(name)) ||
  isTextureFormat(name);

export function checkNames(
  declarations: ReadonlyMap<string, Declaration>,
  directives: readonly Directive[],
): void {
  const { free, literals } = staticUsesOf(declarations.values(), declarations);
  const requireEnabled = (extension: string, what: string, at: string): void => {
    if (!directives.some(({ kind, name }) => kind === 'enable' && name === extension))
      throw new WgslError(at, `'${what}' needs 'enable ${extension};'`);
  };
  for (const [{ name, at }, use] of free) {
    if (use === 'named' && !isPredeclared(name))
      throw new WgslError(at, `'${name}' is not declared`);
    if (HALF_TYPE.test(name)) requireEnabled('f16', name, at);
    if (/^(subgroup|quad)[A-Z]/.test(name)) requireEnabled('subgroups', name, at);
  }
  for (const { text, at } of literals) if (text.endsWith('h')) requireEnabled('f16', text, at);
}

export function checkDeclarations(
  nodes: readonly (Declaration | Assertion)[],
  module: Module,
): void {
  const ids = new Set<number>();
  for (const node of nodes) {
    if (node.kind === 'assert') module.assert(node, new Scope());
    if (node.kind === 'const') blaming(node.at, () => module.term(node.name));
    const id = node.kind === 'override' ? module.attribute(node, 'id') : undefined;
    if (id !== undefined && ids.size === ids.add(id).size)
      throw new WgslError(node.at, `another override has @id(${id})`);
    if (node.kind !== 'var') continue;
    const isResource = !node.isImmediate && node.space !== 'private' && node.space !== 'workgroup';
    if (['group', 'binding'].every((name) => !!attributeOf(node, name) === isResource)) continue;
    const verb = isResource ? 'needs a @group and a' : 'can have no @group or';
    throw new WgslError(node.at, `'${node.name}' ${verb} @binding`);
  }
}
