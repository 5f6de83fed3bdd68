import {
  checkOptionNames,
  FEATURES,
  InputError,
  UnavailableError,
  type DeviceInfo,
  type Feature,
  type Limits,
} from '@isobit/ir';

/** One way to carry out an operation. All the ways give the same bits. */
export interface Strategy<R> {
  readonly name: string;
  /** The features that a device must have. */
  readonly needs: readonly Feature[];
  /** The lowest limits that it can work within. */
  readonly limits?: Partial<Limits>;
  /** A software driver takes it only when it is forced, since it is slower there. */
  readonly prefersHardware?: boolean;
  readonly run: R;
}

/** Work with one meaning, and several ways to carry it out. */
export interface Operation<R = unknown> {
  /** What the profile and the `strategies` option call it. */
  readonly name: string;
  /** The best first. The last should need nothing. */
  readonly strategies: readonly Strategy<R>[];
}

export interface Choice<R> {
  readonly strategy: Strategy<R>;
  readonly reason: string;
}

type Capabilities = Pick<DeviceInfo, 'features' | 'limits'> & { readonly software?: boolean };

function shortfalls({ needs, limits = {} }: Strategy<unknown>, device: Capabilities): string[] {
  const lowLimits = Object.entries(limits).filter(
    ([name, least]) => device.limits[name as keyof Limits]! < least,
  );
  return [
    ...needs.filter((feature) => !device.features.includes(feature)),
    ...lowLimits.map(([name, least]) => `${name} of ${least}`),
  ];
}

function lacking(missing: ReadonlySet<string>): string[] {
  return missing.size > 0 ? [`the device lacks ${[...missing].join(', ')}`] : [];
}

/** A misspelt need would pass a strategy over for ever, and a misspelt limit would never hold. */
function checkOperation(operation: Operation, { limits }: Capabilities): void {
  if (typeof operation?.name !== 'string' || !Array.isArray(operation.strategies))
    throw new InputError('an operation is { name, strategies: [{ name, needs, run }] }');
  for (const strategy of operation.strategies as Operation['strategies']) {
    const where = `strategy "${strategy?.name}" of ${operation.name}`;
    if (!Array.isArray(strategy?.needs)) throw new InputError(`${where} must list its needs`);
    const unknown = strategy.needs.find((feature) => !FEATURES.includes(feature));
    if (unknown !== undefined)
      throw new InputError(`${where} needs "${unknown}": expected ${FEATURES.join(', ')}`);
    if (strategy.limits)
      checkOptionNames(`the limits of ${where}`, strategy.limits, Object.keys(limits));
  }
}

/** The first strategy that a device can run, or the one named `forced`, and why. */
export function chooseStrategy<R>(
  operation: Operation<R>,
  device: Capabilities,
  forced?: string,
): Choice<R> {
  checkOperation(operation, device);
  const passedOver = new Set<string>();
  for (const strategy of operation.strategies) {
    if (forced !== undefined && strategy.name !== forced) continue;
    const missing = shortfalls(strategy, device);
    if (strategy.prefersHardware && device.software && !forced) missing.push('hardware');
    if (missing.length > 0) {
      passedOver.add(missing[0]);
      continue;
    }
    const fit = strategy.needs.length > 0 ? `has ${strategy.needs.join(', ')}` : 'runs anywhere';
    return {
      strategy,
      reason: forced === undefined ? [fit, ...lacking(passedOver)].join('; ') : 'asked for',
    };
  }
  const names = operation.strategies.map(({ name }) => name).join(', ');
  const why = lacking(passedOver)[0] ?? `it has ${names}, and not "${forced}"`;
  throw new UnavailableError(`no strategy for ${operation.name}: ${why}`);
}
