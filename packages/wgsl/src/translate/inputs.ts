/** An entry point's parameters: the built-in ids and sizes. */
import {
  define,
  EXTENT_UNIFORM,
  invocationCount,
  invocationIndex,
  SUBGROUP_SIZE,
  u32,
  u32x3,
  type Grid,
  type Value,
} from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import { blaming, complain } from '../errors.ts';
import { composite, datumOf, expect, type Datum } from '../language/datum.ts';
import { attributeOf, type Field } from '../syntax/tree.ts';
import type { Facts } from './facts.ts';
import type { Module } from './module.ts';
import { byWorkgroups } from './order.ts';
import { Scope } from './scope.ts';

type Triple = [Word, Word, Word];

/** Stands for an id along an axis that is thought to be unused. If it is read, that was wrong. */
export const probeFor = (axis: number): string => `axis ${axis}`;

/** A position in a box of `axes` dimensions, with x varying fastest. */
function unflatten(index: Word, [width, height]: readonly Word[], axes: number): Triple {
  if (axes === 1) return [index, u32(0), u32(0)];
  const row = index.div(width);
  return axes === 2
    ? [index.rem(width), row, u32(0)]
    : [index.rem(width), row.rem(height), row.div(height)];
}

/** Makes each of WGSL's built-in inputs. Where workgroups do nothing, they exist only in the ids. */
export function builtinValues(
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
  let global: Word[] = facts.showsWorkgroupOrder
    ? byWorkgroups(invocationIndex(), extent, sides)
    : unflatten(invocationIndex(), extent, axes);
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
    if (axes > 1) global = group.map((id, k) => id.mul(sides[k]).add(local[k]));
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
    num_workgroups() {
      facts.countsWorkgroups = true;
      return probed(groups)();
    },
    local_invocation_id: () => u32x3(...local),
    local_invocation_index: () => localIndex,
    subgroup_invocation_id: () => localIndex.rem(SUBGROUP_SIZE),
    subgroup_size: () => u32(SUBGROUP_SIZE),
    subgroup_id: () => localIndex.div(SUBGROUP_SIZE),
    num_subgroups: () => u32(Math.ceil(workgroup.reduce((a, b) => a * b) / SUBGROUP_SIZE)),
  };
}

/** The value of an entry point's parameter: a built-in input, or a struct of them. */
export function inputFor(
  field: Field,
  module: Module,
  builtins: Record<string, () => Value>,
): Datum {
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
