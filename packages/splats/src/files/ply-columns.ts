import type { ByteSource } from '../platform/types.ts';
import { propertyFinder, type Element, type Property } from './ply-header.ts';
import {
  coefficientsOf,
  fileError,
  packedLayout,
  packedNames,
  type ShDegree,
} from './splat-file.ts';

/** How the vertex element fills a packed row. */
export interface Columns {
  readonly shDegree: ShDegree;
  /** The property for each float, where there is one. */
  readonly properties: readonly (Property | undefined)[];
  /** Whether there is no third scale. */
  readonly isFlat: boolean;
  readonly hasPlainColours: boolean;
  readonly hasLinearOpacity: boolean;
}

const PLAIN_COLOURS = ['red', 'green', 'blue'];

/** The degree that an element's `f_rest` properties amount to, which may be 4. */
export function storedDegree(source: ByteSource, element: Element | undefined): number {
  const count = element?.properties.filter(({ name }) => /^f_rest_\d+$/.test(name)).length ?? 0;
  const degree = [0, 1, 2, 3, 4].find((each) => 3 * coefficientsOf(each) === count);
  if (degree !== undefined) return degree;
  throw fileError(source, `expected 0, 9, 24 or 45 f_rest properties, found ${count}`);
}

export function findColumns(
  source: ByteSource,
  elements: readonly Element[],
  vertex: Element,
): Columns {
  const find = propertyFinder(source, vertex);
  const stored = storedDegree(source, vertex);
  const shDegree = Math.min(stored, 3) as ShDegree;
  const { colour, opacity, scale } = packedLayout(shDegree);
  const names = packedNames(shDegree, coefficientsOf(stored));
  const hasPlainColours = !find('f_dc_0') && PLAIN_COLOURS.every(find);
  if (hasPlainColours) names.splice(colour, 3, ...PLAIN_COLOURS);
  const hasLinearOpacity = find('opacity_linear') !== undefined;
  if (hasLinearOpacity) names[opacity] = 'opacity_linear';

  const properties = names.map(find);
  const missing = names.filter((name, column) => !properties[column] && name !== 'scale_2');
  if (missing.length > 0) throw fileError(source, describeLack(elements, missing));
  const whole = properties.find(
    (property, column) => property && column >= (hasPlainColours ? 6 : 3) && property.type.full > 1,
  );
  if (whole) throw fileError(source, `expected "${whole.name}" to be a float or a double`);

  const isFlat = !properties[scale + 2];
  return { shDegree, properties, isFlat, hasPlainColours, hasLinearOpacity };
}

function describeLack(elements: readonly Element[], missing: readonly string[]): string {
  const lack = `its vertices have no ${missing.join(', ')}`;
  if (!missing.includes('scale_0') || !missing.includes('rot_0')) return lack;
  const hasFaces = elements.some(({ name, count }) => /^(face|tristrips)$/.test(name) && count > 0);
  return `this is a ${hasFaces ? 'mesh' : 'plain point cloud'}, not Gaussian splats: ${lack}`;
}
