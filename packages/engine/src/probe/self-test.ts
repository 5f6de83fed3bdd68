import { f32, input, kernel, output, type Device, type Target } from '@isobit/ir';
import { Engine } from '../engine.ts';
import type { InternalOptions } from '../options.ts';

/** What the self-test found, and how kernels must be lowered for this device. */
export interface Verdict {
  /** Whether the device, lowered as below, gave every known answer. */
  readonly exact: boolean;
  /** What failed and what was done about it. Empty when nothing did. */
  readonly findings: readonly string[];
  readonly softFloat: boolean;
  readonly target: Target;
}

/** Runs known answers on a device. It leaves the device alive, with nothing allocated. */
export async function selfTest(device: Device, options: InternalOptions): Promise<Verdict> {
  const engine = new Engine(device, options);
  const roundingError = kernel('roundingError', { x: input(f32), out: output(f32) }, ({ x }) => ({
    out: x.at(1).sub(x.at(0).add(x.at(1)).sub(x.at(0))),
  }));
  const { out } = engine.run(roundingError, 1, { x: engine.buffer(Float32Array.of(0x1000000, 1)) });
  const exact = (await out.read())[0] === 1;
  const findings = exact ? [] : ['float additions are reordered'];
  return { exact, findings, softFloat: options.softFloat ?? false, target: device.info.target };
}
