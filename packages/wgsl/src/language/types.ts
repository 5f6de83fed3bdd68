/** WGSL's types, and their layout in memory. All sizes are in 32-bit words, of which an `f16` is half. */
import {
  roundUp,
  vectorOf,
  type Scalar,
  type Shape,
  type TextureDeclaration,
  type Type,
} from '@isobit/ir';

/** `int` and `float` are the abstract types, which exist only while a shader is compiled. */
export type Element = Scalar | 'int' | 'float';

/** A scalar, or a vector. */
export interface LanesType {
  readonly kind: 'lanes';
  readonly scalar: Element;
  readonly lanes: number;
}

export interface MatrixType {
  readonly kind: 'matrix';
  /** A column. */
  readonly element: LanesType;
  readonly length: number;
}

export interface ArrayType {
  readonly kind: 'array';
  readonly element: WgslType;
  /** Zero if the buffer's size decides it. */
  readonly length: number;
}

export interface Member {
  readonly name: string;
  readonly type: WgslType;
  readonly offset: number;
}

export interface StructType {
  readonly kind: 'struct';
  readonly name: string;
  readonly members: readonly Member[];
  readonly alignment: number;
  /** Up to the start of a last member that has no fixed length. */
  readonly size: number;
}

/** A texture or a sampler. */
export interface HandleType {
  readonly kind: 'handle';
  readonly name: string;
  readonly declaration: TextureDeclaration;
}

export type WgslType =
  | HandleType
  | LanesType
  | MatrixType
  | ArrayType
  | StructType
  | { readonly kind: 'atomic'; readonly scalar: 'i32' | 'u32' }
  | { readonly kind: 'pointer'; readonly space: string; readonly target: WgslType };

export const lanesType = (scalar: Element, lanes = 1): LanesType => ({
  kind: 'lanes',
  scalar,
  lanes,
});

export const isAbstract = (scalar: Element | undefined): scalar is 'int' | 'float' =>
  scalar === 'int' || scalar === 'float';

export const isFloat = (scalar: Element | undefined): scalar is 'f32' | 'f16' =>
  scalar === 'f32' || scalar === 'f16';

/** The IR's name for a concrete scalar or vector. */
export const irType = ({ scalar, lanes }: LanesType): Type => vectorOf(scalar as Scalar, lanes);

const ABSTRACT_NAMES: Record<string, string> = { int: 'abstract-int', float: 'abstract-float' };

/** As WGSL spells it. Two types are the same if their names are. */
export function nameOf(type: WgslType): string {
  switch (type.kind) {
    case 'lanes': {
      const scalar = ABSTRACT_NAMES[type.scalar] ?? type.scalar;
      return type.lanes === 1 ? scalar : `vec${type.lanes}<${scalar}>`;
    }
    case 'matrix':
      return `mat${type.length}x${nameOf(type.element).slice(3)}`;
    case 'array':
      return `array<${nameOf(type.element)}${type.length ? `, ${type.length}` : ''}>`;
    case 'struct':
    case 'handle':
      return type.name;
    case 'atomic':
      return `atomic<${type.scalar}>`;
    case 'pointer':
      return `ptr<${type.space}, ${nameOf(type.target)}>`;
  }
}

/** The one scalar type in a vector, matrix or array of them. */
export function elementOf(type: WgslType): Element | undefined {
  if (type.kind === 'lanes') return type.scalar;
  return 'element' in type ? elementOf(type.element) : undefined;
}

export function withElement<T extends WgslType>(type: T, scalar: Element): T {
  if (type.kind === 'lanes') return { ...type, scalar };
  return 'element' in type ? { ...type, element: withElement(type.element, scalar) } : type;
}

export const laneSizeOf = ({ scalar }: LanesType): number => (scalar === 'f16' ? 0.5 : 1);

export function alignmentOf(type: WgslType): number {
  if (type.kind === 'lanes') return (type.lanes === 3 ? 4 : type.lanes) * laneSizeOf(type);
  if (type.kind === 'struct') return type.alignment;
  return 'element' in type ? alignmentOf(type.element) : 1;
}

export function sizeOf(type: WgslType): number {
  if (type.kind === 'lanes') return type.lanes * laneSizeOf(type);
  if (type.kind === 'struct') return type.size;
  return 'element' in type ? type.length * strideOf(type) : 1;
}

export function strideOf({ element }: ArrayType | MatrixType): number {
  return roundUp(sizeOf(element), alignmentOf(element));
}

/** The array at the end of a type whose length comes from its buffer, if there is one. */
export function openArrayOf(type: WgslType): ArrayType | undefined {
  if (type.kind === 'struct') return openArrayOf(type.members.at(-1)!.type);
  return type.kind === 'array' && type.length === 0 ? type : undefined;
}

/** The types of a struct's members, or of a matrix's or array's elements. */
export function partTypes(type: WgslType): WgslType[] {
  if (type.kind === 'struct') return type.members.map((member) => member.type);
  return 'element' in type ? Array<WgslType>(type.length).fill(type.element) : [];
}

const leavesOfStructs = new WeakMap<StructType, WgslType[]>();

/** Each different scalar, vector, atomic or pointer that a type is made of. */
export function leafTypes(type: WgslType): WgslType[] {
  if (type.kind !== 'struct') return 'element' in type ? leafTypes(type.element) : [type];
  if (!leavesOfStructs.has(type)) {
    const leaves = partTypes(type).flatMap(leafTypes);
    leavesOfStructs.set(type, [...new Map(leaves.map((leaf) => [nameOf(leaf), leaf])).values()]);
  }
  return leavesOfStructs.get(type)!;
}

/** Whether values of it exist, rather than only memory that holds it. */
export function isConstructible(type: WgslType): boolean {
  return !openArrayOf(type) && leafTypes(type).every(({ kind }) => kind === 'lanes');
}

/** A struct laid out in order. `alignment` and `size` stand for a member's attributes. */
export function structType(
  name: string,
  fields: readonly { name: string; type: WgslType; alignment?: number; size?: number }[],
): StructType {
  let [end, widest] = [0, 0];
  const members = fields.map(({ name, type, alignment = alignmentOf(type), size }) => {
    const offset = roundUp(end, alignment);
    [end, widest] = [offset + (size ?? sizeOf(type)), Math.max(widest, alignment)];
    return { name, type, offset };
  });
  const size = openArrayOf(fields.at(-1)!.type) ? end : roundUp(end, widest);
  return { kind: 'struct', name, members, alignment: widest, size };
}

const shapesOfStructs = new WeakMap<StructType, Shape>();

/** How the host sees a type that a buffer or uniform can hold. */
export function shapeOf(type: WgslType): Shape {
  if (type.kind === 'atomic') return type.scalar;
  if ('element' in type) {
    return { element: shapeOf(type.element), length: type.length, stride: strideOf(type) };
  }
  if (type.kind !== 'struct') return irType(type as LanesType) as Shape;
  if (!shapesOfStructs.has(type)) {
    const members = type.members.map(({ type, ...rest }) => ({ ...rest, shape: shapeOf(type) }));
    shapesOfStructs.set(type, { members, words: type.size });
  }
  return shapesOfStructs.get(type)!;
}
