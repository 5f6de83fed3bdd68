/**
 * A dispatch is seldom exactly as wide as its texture, so even a kernel that stores at its own id
 * scatters. If it does nothing else, it can run once for each texel instead, and fill its own slot.
 */
import { Polynomial } from '../analysis/polynomial.ts';
import { isWrite, sitesOf, type Site } from '../analysis/sites.ts';
import { u32 } from '../builder/constructors.ts';
import { when } from '../builder/control.ts';
import { EXTENT_UNIFORM } from '../builder/invocation.ts';
import { currentTrace } from '../builder/trace.ts';
import { define } from '../builder/value.ts';
import { addReplaced, builtinWord, derive, type Word } from '../legalise/derive.ts';
import { prepared } from '../legalise/prepare.ts';
import { messagesIn } from '../messages.ts';
import { buffersOf, type Kernel } from '../nodes.ts';
import { statementsIn } from '../walk.ts';
import {
  axesOf,
  isLayered,
  sizeUniform,
  type Named,
  type StorageDeclaration,
} from './interface.ts';

/** A `u32x3` of the extent that the caller asked for. */
export const GIVEN_EXTENT = 'given extent';

export interface OverTexels {
  readonly kernel: Kernel;
  /** The textures that it writes, which must be of one size. */
  readonly targets: readonly string[];
  /** Along further axes, the extent must be 1. */
  readonly axes: number;
}

const spanOf = ({ dimension }: StorageDeclaration): number =>
  axesOf(dimension) + Number(isLayered(dimension));

export function overTexels(
  source: Kernel,
  textures: readonly Named<StorageDeclaration>[],
): OverTexels | undefined {
  const targets = buffersOf(source)
    .filter(({ access }) => access !== 'input')
    .map((memory) => textures.find(({ name }) => name === memory.name));
  const [first] = targets;
  const areAlike = first && targets.every((each) => each && spanOf(each) === spanOf(first));
  if (!areAlike || source.workgroupSize || messagesIn(source.body).length > 0) return undefined;

  const { grid, ...kernel } = prepared(source);
  const { values, written } = sitesOf(prepared(source));
  const axes = spanOf(first);
  const ownGrid = grid ? values.grids[0] : values.grids[1];
  if (!ownGrid) return undefined;
  const ids = Array.from({ length: axes }, (_, axis) => ownGrid[axis] ?? Polynomial.of(0));
  const keyOf = (value: Polynomial): string =>
    value.where((atoms) => !atoms.includes(values.stray)).key;

  const ownIndices = new Set<string>();
  const keepsToOwnTexel = (name: string): boolean => {
    const size = statementsIn(kernel.body).flatMap((each) =>
      each.kind === 'let' &&
      each.expression.kind === 'uniform' &&
      each.expression.uniform === sizeUniform(name)
        ? values.lanesOf(each.result).map(({ value }) => value)
        : [],
    );
    if (size.length === 0) return false;
    const own = keyOf(ids.reduceRight((outer, id, axis) => outer.times(size[axis]).plus(id)));
    ownIndices.add(own);
    const isBounded = ({ facts }: Site, id: Polynomial, axis: number): boolean =>
      facts.some(
        ({ low, high, isSigned }) =>
          !isSigned && keyOf(low) === keyOf(id) && high.key === size[axis].key,
      );
    return (written.get(name) ?? [])
      .filter(isWrite)
      .every(
        (site) => keyOf(site.index) === own && ids.every((id, axis) => isBounded(site, id, axis)),
      );
  };
  const names = targets.map((target) => target!.name);
  if (!names.every(keepsToOwnTexel)) return undefined;

  const uniforms = kernel.uniforms.map((uniform) =>
    uniform.name === EXTENT_UNIFORM ? { ...uniform, name: GIVEN_EXTENT } : uniform,
  );
  const derived = derive({ ...kernel, uniforms }, () => {
    const extent = define('u32x3', { kind: 'uniform', uniform: GIVEN_EXTENT });
    const size = define('u32x3', { kind: 'uniform', uniform: sizeUniform(first.name) });
    const texel = builtinWord('index');
    const row = texel.div(size.x);
    const layer = axes === 3 ? row.div(size.y) : u32(0);
    const place = [texel.sub(row.mul(size.x)), row.sub(layer.mul(size.y)), layer];
    const isOutside = place.map((at, axis) => at.ge(extent.lane(axis))).reduce((a, b) => a.or(b));
    when(isOutside, () => currentTrace().add({ kind: 'return' }));

    const known = new Map<string, Word>([
      ...ownGrid.map((id, axis) => [keyOf(id), place[axis]] as const),
      ...[...ownIndices].map((key) => [key, texel] as const),
    ]);
    addReplaced(kernel.body, (statement) => {
      if (statement.kind !== 'let') return undefined;
      const { result, expression } = statement;
      if (expression.kind === 'uniform' && expression.uniform === EXTENT_UNIFORM) return extent;
      if (expression.kind === 'builtin') {
        if (expression.builtin === 'count') return extent.x.mul(extent.y).mul(extent.z);
        return layer.mul(extent.y).add(place[1]).mul(extent.x).add(place[0]);
      }
      if (result.type !== 'u32' && result.type !== 'i32') return undefined;
      return known.get(keyOf(values.of(result).value))?.to(result.type);
    });
  });
  return { kernel: derived, targets: names, axes };
}
