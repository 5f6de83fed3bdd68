/** Each entry is a run of consecutive opcodes: the first one, then their names. `-` skips one. */
export type Runs = readonly (readonly [first: number, family: string, names: string])[];

const INTEGER_TESTS = 'eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u';
const INTEGER_MATHS =
  'clz ctz popcnt add sub mul div_s div_u rem_s rem_u and or xor shl shr_s shr_u';

const PLAIN: Runs = [
  [0x00, '', 'unreachable'],
  [0x0f, '', 'return call'],
  [0x1a, '', 'drop select'],
  [0x28, '', 'i32.load - f32.load'],
  [0x36, '', 'i32.store - f32.store'],
  [0x41, '', 'i32.const i64.const f32.const'],
  [0x45, 'i32.', `eqz ${INTEGER_TESTS}`],
  [0x50, 'i64.', `eqz ${INTEGER_TESTS}`],
  [0x5b, 'f32.', 'eq ne lt gt le ge'],
  [0x67, 'i32.', INTEGER_MATHS],
  [0x79, 'i64.', INTEGER_MATHS],
  [0x8b, 'f32.', 'abs neg ceil floor trunc nearest sqrt add sub mul div'],
  [0xa7, '', 'i32.wrap_i64 - - - - - i64.extend_i32_u'],
  [0xb2, 'f32.', 'convert_i32_s convert_i32_u'],
  [0xbc, '', 'i32.reinterpret_f32 - f32.reinterpret_i32'],
];

const EXTENDED: Runs = [
  [0x00, 'i32.', 'trunc_sat_f32_s trunc_sat_f32_u'],
  [0x0a, 'memory.', 'copy fill'],
];

const SIMD: Runs = [
  [0x00, 'v128.', 'load'],
  [0x09, 'v128.', 'load32_splat load64_splat store const'],
  [0x0d, '', 'i8x16.shuffle - - - i32x4.splat - f32x4.splat'],
  [0x1b, 'i32x4.', 'extract_lane replace_lane'],
  [0x1f, 'f32x4.', 'extract_lane replace_lane'],
  [0x37, 'i32x4.', INTEGER_TESTS],
  [0x41, 'f32x4.', 'eq ne lt gt le ge'],
  [0x4d, 'v128.', 'not and andnot or xor bitselect any_true - - load32_lane load64_lane'],
  [0x5a, 'v128.', 'store32_lane store64_lane load32_zero load64_zero'],
  [0x62, 'i8x16.', 'popcnt'],
  [0x67, 'f32x4.', 'ceil floor trunc nearest'],
  [0x75, 'f64x2.', 'floor'],
  [0x7d, '', 'i16x8.extadd_pairwise_i8x16_u i32x4.extadd_pairwise_i16x8_s'],
  [0xa0, 'i32x4.', 'abs neg - all_true bitmask'],
  [0xab, 'i32x4.', 'shl shr_s shr_u add - - sub - - - mul min_s min_u max_s max_u'],
  [0xde, 'i64x2.', 'extmul_low_i32x4_u extmul_high_i32x4_u'],
  [0xe0, 'f32x4.', 'abs neg - sqrt add sub mul div - - pmin pmax'],
  [0xf0, 'f64x2.', 'add sub - div'],
  [0xf8, 'i32x4.', 'trunc_sat_f32x4_s trunc_sat_f32x4_u'],
  [0xfa, 'f32x4.', 'convert_i32x4_s convert_i32x4_u'],
];

const ATOMIC: Runs = [
  [0x10, 'i32.atomic.', 'load'],
  [0x1e, 'i32.atomic.rmw.', 'add sub and or xor xchg cmpxchg'.replaceAll(' ', ' - - - - - - ')],
];

/** One character for each byte. Strings are joined without copying, where arrays are not. */
export type Bytes = string;

export const bytes: (...values: number[]) => Bytes = String.fromCharCode;

export function unsigned(value: number): Bytes {
  return value < 0x80 ? bytes(value) : bytes((value & 0x7f) | 0x80) + unsigned(value >>> 7);
}

/** The signed LEB128 of a whole number of up to 53 bits. */
export function signed(value: number): Bytes {
  const low = value & 0x7f;
  const rest = Math.floor(value / 0x80);
  return rest === (low & 0x40 ? -1 : 0) ? bytes(low) : bytes(low | 0x80) + signed(rest);
}

const table = new Map<string, Bytes>();

/** Adds instructions, by their prefix. */
export function defineOpcodes(plain: Runs, extended: Runs, simd: Runs, atomic: Runs = []): void {
  const add = (runs: Runs, encode: (opcode: number) => Bytes): void => {
    for (const [first, family, names] of runs) {
      names.split(' ').forEach((name, step) => table.set(family + name, encode(first + step)));
    }
  };
  add(plain, (opcode) => bytes(opcode));
  add(extended, (opcode) => bytes(0xfc, opcode));
  add(simd, (opcode) => bytes(0xfd) + unsigned(opcode));
  add(atomic, (opcode) => bytes(0xfe, opcode));
}

let isTabulated = false;

/** The bytes of the instruction that the text format calls `name`. */
export function opcodeOf(name: string): Bytes {
  if (!isTabulated) defineOpcodes(PLAIN, EXTENDED, SIMD, ATOMIC);
  isTabulated = true;
  const opcode = table.get(name);
  if (!opcode) throw new Error(`WebAssembly has no instruction ${name}`);
  return opcode;
}
