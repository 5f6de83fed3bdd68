import { OPS } from '../src/index.ts';

const flushed = (bits: number) => ((bits & 0x7f800000) === 0 ? (bits & 0x80000000) >>> 0 : bits);
const isNan = (bits: number) => (bits & 0x7fffffff) > 0x7f800000;

/**
 * Runs `run` while the interpreter computes as a GPU may: subnormal operands and results are
 * zero, and a computed NaN has a sign and a payload.
 */
export function onFlushingDevice<T>(run: () => T): T {
  const computing = Object.entries(OPS).filter(([op]) => !/^(select|bitcast|opaque)$/.test(op));
  const originals = computing.map(([, { evaluate }]) => evaluate);
  for (const [position, [, definition]] of computing.entries()) {
    const evaluate: (typeof originals)[0] = (args, from, to) => {
      const result = originals[position](from === 'f32' ? args.map(flushed) : args, from, to);
      return to !== 'f32' ? result : isNan(result) ? 0xffc00abc : flushed(result);
    };
    Object.assign(definition, { evaluate });
  }
  try {
    return run();
  } finally {
    computing.forEach(([, definition], k) => Object.assign(definition, { evaluate: originals[k] }));
  }
}
