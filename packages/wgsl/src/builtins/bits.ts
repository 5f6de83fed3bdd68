/** The built-in functions that work on bits, and those that pack vectors into words. */
import * as ir from '@isobit/ir';
import type { Element } from '../language/types.ts';
import { builtin, type Builtin } from './table.ts';

const WORDS: readonly Element[] = ['i32', 'u32'];

export function bitBuiltins(): Record<string, Builtin> {
  return {
    countOneBits: builtin<never>('T', WORDS, ir.countOneBits),
    countLeadingZeros: builtin<never>('T', WORDS, ir.countLeadingZeros),
    countTrailingZeros: builtin<never>('T', WORDS, ir.countTrailingZeros),
    firstTrailingBit: builtin<never>('T', WORDS, ir.firstTrailingBit),
    firstLeadingBit: builtin<never>('T', WORDS, ir.firstLeadingBit),
    reverseBits: builtin<never>('T', WORDS, ir.reverseBits),
    extractBits: builtin<never>('Tuu', WORDS, ir.extractBits),
    insertBits: builtin<never>('TTuu', WORDS, ir.insertBits),
    pack4x8unorm: builtin<never>('4', ['f32'], ir.pack4x8unorm),
    unpack4x8unorm: builtin<never>('1', ['u32'], ir.unpack4x8unorm),
    pack4x8snorm: builtin<never>('4', ['f32'], ir.pack4x8snorm),
    unpack4x8snorm: builtin<never>('1', ['u32'], ir.unpack4x8snorm),
    pack2x16unorm: builtin<never>('2', ['f32'], ir.pack2x16unorm),
    unpack2x16unorm: builtin<never>('1', ['u32'], ir.unpack2x16unorm),
    pack2x16snorm: builtin<never>('2', ['f32'], ir.pack2x16snorm),
    unpack2x16snorm: builtin<never>('1', ['u32'], ir.unpack2x16snorm),
    pack2x16float: builtin<never>('2', ['f32'], ir.pack2x16float),
    unpack2x16float: builtin<never>('1', ['u32'], ir.unpack2x16float),
    pack4xU8: builtin<never>('4', ['u32'], ir.pack4xU8),
    pack4xU8Clamp: builtin<never>('4', ['u32'], ir.pack4xU8Clamp),
    unpack4xU8: builtin<never>('1', ['u32'], ir.unpack4xU8),
    dot4U8Packed: builtin<never>('11', ['u32'], ir.dot4U8Packed),
    pack4xI8: builtin<never>('4', ['i32'], ir.pack4xI8),
    pack4xI8Clamp: builtin<never>('4', ['i32'], ir.pack4xI8Clamp),
    unpack4xI8: builtin<never>('1', ['u32'], ir.unpack4xI8),
    dot4I8Packed: builtin<never>('11', ['u32'], ir.dot4I8Packed),
    quantizeToF16: builtin<never>('T', ['f32'], ir.quantizeToF16),
  };
}
