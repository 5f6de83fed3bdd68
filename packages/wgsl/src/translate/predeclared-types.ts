import { complain } from '../errors.ts';
import { handleType } from '../language/handle-types.ts';
import {
  elementOf,
  lanesType,
  nameOf,
  openArrayOf,
  sizeOf,
  type Element,
  type WgslType,
} from '../language/types.ts';
import { spaceNamed, type Expression, type Name } from '../syntax/tree.ts';

/** Works out a template's arguments. */
export interface Resolver {
  type(node: Expression): WgslType;
  integer(node: Expression, what: string): number;
}

export const SPACES: readonly string[] = ['function', 'private', 'workgroup', 'uniform', 'storage'];
const SUFFIXES: Record<string, Element> = { f: 'f32', h: 'f16', i: 'i32', u: 'u32' };
const MOST_TYPE_WORDS = 0x3fffffff;

/** Undefined if WGSL has no type of this name. */
export function predeclaredType(
  { name, template }: Name,
  resolver: Resolver,
): WgslType | undefined {
  if (name === 'buffer') complain('buffer views are not supported: declare an array<u32>');
  const takes = (least: number, most = least): void => {
    if (template.length >= least && template.length <= most) return;
    complain(`${name} takes ${least} template argument${least === 1 ? '' : 's'}`);
  };
  const scalarIn = (allowed: readonly string[]): Element => {
    takes(1);
    const type = resolver.type(template[0]);
    if (!allowed.includes(nameOf(type))) complain(`${name} cannot hold ${nameOf(type)}`);
    return elementOf(type)!;
  };

  if (/^(bool|f16|[fiu]32)$/.test(name)) return (takes(0), lanesType(name as Element));
  const [, columns, lanes, suffix] = /^(?:vec|mat([234])x)([234])([fhiu]?)$/.exec(name) ?? [];
  if (lanes && !(columns && /[iu]/.test(suffix))) {
    if (suffix) takes(0);
    const scalar =
      SUFFIXES[suffix] ?? scalarIn(columns ? ['f32', 'f16'] : ['f32', 'f16', 'i32', 'u32', 'bool']);
    const element = lanesType(scalar, Number(lanes));
    return columns ? { kind: 'matrix', element, length: Number(columns) } : element;
  }
  const handle = handleType(
    { name, template },
    takes,
    () => scalarIn(['f32', 'i32', 'u32']) as 'f32',
  );
  if (handle) return handle;
  if (name === 'atomic') return { kind: 'atomic', scalar: scalarIn(['i32', 'u32']) as 'u32' };
  if (name === 'array') return (takes(1, 2), arrayType(template, resolver));
  if (name !== 'ptr') return undefined;
  takes(2, 3);
  const space = template[0].kind === 'name' ? spaceNamed(template[0].name) : '';
  if (!SPACES.includes(space)) complain(`expected one of ${SPACES.join(', ')}`);
  return { kind: 'pointer', space, target: resolver.type(template[1]) };
}

function arrayType([inner, count]: readonly Expression[], resolver: Resolver): WgslType {
  const element = resolver.type(inner);
  if (element.kind === 'pointer' || element.kind === 'handle' || openArrayOf(element)) {
    complain(`an array cannot hold ${nameOf(element)}`);
  }
  const length = count ? resolver.integer(count, "an array's length") : 0;
  if (count && length < 1) complain(`an array's length must be positive, not ${length}`);
  return withinLimit({ kind: 'array', element, length });
}

export function withinLimit(type: WgslType): WgslType {
  return sizeOf(type) <= MOST_TYPE_WORDS ? type : complain(`${nameOf(type)} is larger than 4 GiB`);
}
