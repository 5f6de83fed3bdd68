import { restrict, type Device, type Feature } from '@isobit/ir';
import { Bench, type Check, type Cure, type Fault } from './check.ts';
import { checkLayers, checkRenderTargets, checkScatter } from './drawing.ts';

/** A page whose device only draws does not fetch these kernels. */
const checkCooperation: Check = async (bench) =>
  COOPERATION.some((feature) => bench.info.features.includes(feature))
    ? (await import('./cooperation.ts')).checkCooperation(bench)
    : undefined;

const COOPERATION: readonly Feature[] = ['stores', 'atomics', 'workgroups', 'subgroups'];
const CHECKS = [checkCooperation, checkScatter, checkRenderTargets, checkLayers];

export interface FeatureVerdict extends Cure {
  /** Whether all that is left after the cure gave its known answers. */
  readonly usable: boolean;
  /** What failed and what was done about it. */
  readonly findings: readonly string[];
}

const verdicts = new WeakMap<Device, Promise<FeatureVerdict>>();

/** Runs known answers on what a device offers beyond arithmetic, and leaves nothing allocated. */
export function testFeatures(device: Device): Promise<FeatureVerdict> {
  return verdicts.get(device) ?? verdicts.set(device, findCures(device)).get(device)!;
}

async function findCures(device: Device): Promise<FeatureVerdict> {
  const findings: string[] = [];
  const without: Feature[] = [];
  let limits: Cure['limits'];
  for (let checks = CHECKS; checks.length > 0;) {
    const bench = new Bench(device, restrict(device.info, { without, limits }));
    const faults: (Fault | undefined)[] = await Promise.all(checks.map((check) => check(bench)));
    bench.release();
    for (const { description, cure } of faults.filter((fault) => fault !== undefined)) {
      findings.push(
        `${description}, ${cure ? `so ${cure.outcome}` : 'and there is no way round that'}`,
      );
      if (!cure) return { usable: false, findings };
      without.push(...(cure.without ?? []));
      if (cure.limits) limits = { ...limits, ...cure.limits };
    }
    // One fault may have hidden another.
    checks = checks.filter((_, k) => faults[k]);
  }
  return { usable: true, findings, without, limits };
}
