/** One seeded run of calls on one device. No choice depends on what the device answers. */
import { seededRandom } from '@isobit/engine';

export class Session {
  /** For each call: what it was, and a promise of its outcome. */
  log = [];
  /** Lists of `{ object, ...what was asked for }`, by kind. */
  pools = new Proxy({}, { get: (pools, kind) => (pools[kind] ??= []) });

  constructor(device, seed) {
    this.device = device;
    this.random = seededRandom(seed);
    this.carelessness = this.pick([0, 0.01, 0.03, 0.08]);
  }

  below = (limit) => Math.floor(this.random() * limit);
  chance = (share) => this.random() < share;
  pick = (items) => items[this.below(items.length)];
  /** Usually `right`, and now and then one of the others. */
  mostly = (right, ...others) => (this.chance(this.carelessness) ? this.pick(others) : right);
  bytes = (length) => Uint8Array.from({ length }, () => this.below(256));

  /** Usually one that suits, from a pool that is not empty. */
  choose(kind, suits = () => true) {
    const pool = this.pools[kind];
    const suitable = pool.filter((each) => !each.isDestroyed && suits(each));
    return this.mostly(this.pick(suitable) ?? this.pick(pool), ...pool);
  }

  /** Makes a call, and logs what it throws and what it reports. */
  call(target, method, ...args) {
    const { device } = this;
    let [result, thrown] = [undefined, 'returns'];
    device.pushErrorScope('internal');
    device.pushErrorScope('validation');
    try {
      result = target[method](...args);
    } catch (error) {
      thrown = `throws ${error.name}`;
    }
    const settled =
      result instanceof Promise
        ? result.then(
            () => 'resolves',
            ({ name }) => `rejects ${name}`,
          )
        : thrown;
    const errors = [device.popErrorScope(), device.popErrorScope()];
    const outcome = Promise.all([settled, ...errors]).then(([end, invalid, internal]) => ({
      kind: `${end}${invalid ? ', invalid' : ''}${internal ? ', internal' : ''}`,
      detail: (invalid ?? internal)?.message,
    }));
    this.log.push({ method, args, outcome });
    return result;
  }

  note(what, value) {
    this.log.push({ method: what, args: [], outcome: { kind: String(value) } });
  }

  /** The object is labelled with its place in its pool. */
  create(kind, method, descriptor, facts = {}, maker = this.device) {
    const label = `${kind}${this.pools[kind].length}`;
    const object = this.call(maker, method, { ...descriptor, label });
    const made = { ...descriptor, ...facts, object };
    if (object) this.pools[kind].push(made);
    return object && made;
  }
}

export function describeCall({ method, args }) {
  const short = (_, value) => {
    if (ArrayBuffer.isView(value)) return `${value.constructor.name}(${value.length})`;
    const isObject = typeof value === 'object' && value && !Array.isArray(value);
    return isObject && Object.getPrototypeOf(value) !== Object.prototype
      ? `<${value.label}>`
      : value;
  };
  return `${method}(${JSON.stringify(args, short).slice(1, -1)})`;
}
