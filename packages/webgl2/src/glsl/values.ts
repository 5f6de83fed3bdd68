/** How GLSL spells types, constants and reinterpretation. */
import {
  floatLiteral,
  lanesOf,
  scalarOf,
  wordLiteral,
  type Constant,
  type Scalar,
  type Text,
  type Type,
} from '@isobit/ir';

/** Declarations that a shader turned out to need, each after those that it uses. */
export type Helpers = Set<string>;

export const LANES = 'xyzw';

const SCALARS: Record<string, string> = { f32: 'float', i32: 'int', u32: 'uint', bool: 'bool' };
const VECTORS: Record<string, string> = { f32: 'vec', i32: 'ivec', u32: 'uvec', bool: 'bvec' };

export function typeName(type: Type): string {
  const lanes = lanesOf(type);
  return lanes === 1 ? SCALARS[scalarOf(type)] : `${VECTORS[scalarOf(type)]}${lanes}`;
}

/** The bits of `code`, which is a `from`, as a `to`. */
export function bitcast(code: string, from: Type, to: Type): string {
  if (from === to) return code;
  if (scalarOf(from) === 'f32') {
    return `floatBitsTo${scalarOf(to) === 'i32' ? 'Int' : 'Uint'}(${code})`;
  }
  if (scalarOf(to) === 'f32') return `${SCALARS[scalarOf(from)]}BitsToFloat(${code})`;
  return `${typeName(to)}(${code})`;
}

export function constantText({ type, bits }: Constant): Text {
  const lanes = bits.map((word) => literal(scalarOf(type), word));
  if (lanes.length === 1) return { code: lanes[0], compound: lanes[0].startsWith('-') };
  const isSplat = lanes.every((lane) => lane === lanes[0]);
  return { code: `${typeName(type)}(${isSplat ? lanes[0] : lanes.join(', ')})` };
}

function literal(scalar: Scalar, word: number): string {
  if (scalar === 'bool') return String(word !== 0);
  if (scalar === 'u32') return wordLiteral(word);
  if (scalar === 'i32') return word === 0x80000000 ? 'int(0x80000000u)' : String(word | 0);
  const decimal = floatLiteral(word);
  if (decimal) return decimal;
  // A compiler that folded these bits into a float could flush or canonicalise them.
  return `uintBitsToFloat(${wordLiteral(word)} ^ zero)`;
}
