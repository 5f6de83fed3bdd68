import { defineOpcodes, type Runs } from '../../wasm/opcodes.ts';
import { wide } from '../wide-hook.ts';
import { loadAcross, storeAcross } from './access.ts';
import { maskAt, operateAcross, spread } from './across.ts';
import { constant, evaluate } from './operations.ts';

const PLAIN: Runs = [
  [0x29, '', 'i64.load - f64.load'],
  [0x37, '', 'i64.store - f64.store'],
  [0x44, 'f64.', 'const'],
  [0x61, 'f64.', 'eq ne lt gt le ge'],
  [0x99, 'f64.', 'abs neg ceil floor trunc nearest sqrt add sub mul div'],
  [0xac, 'i64.', 'extend_i32_s'],
  [0xb4, 'f32.', 'convert_i64_s convert_i64_u demote_f64'],
  [0xb7, 'f64.', 'convert_i32_s convert_i32_u convert_i64_s convert_i64_u promote_f32'],
  [0xbd, '', 'i64.reinterpret_f64 - f64.reinterpret_i64'],
];

const EXTENDED: Runs = [
  [0x02, 'i32.', 'trunc_sat_f64_s trunc_sat_f64_u'],
  [0x04, 'i64.', 'trunc_sat_f32_s trunc_sat_f32_u trunc_sat_f64_s trunc_sat_f64_u'],
];

const SIMD: Runs = [
  [0x12, '', 'i64x2.splat - f64x2.splat'],
  [0x1d, 'i64x2.', 'extract_lane replace_lane'],
  [0x21, 'f64x2.', 'extract_lane replace_lane'],
  [0x47, 'f64x2.', 'eq ne lt gt le ge'],
  [0x5e, '', 'f32x4.demote_f64x2_zero f64x2.promote_low_f32x4'],
  [0x74, 'f64x2.', 'ceil floor - - - - trunc'],
  [0x94, 'f64x2.', 'nearest'],
  [0xc0, 'i64x2.', 'abs neg - - - - - extend_low_i32x4_s - extend_low_i32x4_u'],
  [0xcb, 'i64x2.', 'shl shr_s shr_u add - - sub - - - mul eq ne lt_s gt_s le_s ge_s'],
  [0xec, 'f64x2.', 'abs neg - sqrt add sub mul div - - pmin pmax'],
  [0xfc, 'i32x4.', 'trunc_sat_f64x2_s_zero trunc_sat_f64x2_u_zero'],
  [0xfe, 'f64x2.', 'convert_low_i32x4_s convert_low_i32x4_u'],
];

/** Lets the CPU back end compile kernels with 64-bit types. */
export function installWideEmitter(): void {
  if ('load' in wide) return;
  defineOpcodes(PLAIN, EXTENDED, SIMD);
  const accesses = { load: loadAcross, store: storeAcross };
  Object.assign(wide, { constant, evaluate, spread, operateAcross, maskAt, ...accesses });
}
