import { building, choiceKey, type Kernel } from '@isobit/ir';
import { recordOf, untraced, withLazyBody, type VariantData } from './library.ts';

/** The shipped variants that this process has traced, by their keys. */
export const traced: Map<string, Kernel> = new Map();

const isKernel = (built: unknown): built is Kernel =>
  isObject(built) && 'memories' in built && 'body' in built;

/** What shipped variants have built, each of which is the same in every process. */
const keysOfResults = new WeakMap<object, string>();

const isObject = (value: unknown): value is object => Object(value) === value;

function variantOf<A extends unknown[], K>(
  name: string,
  build: (...choices: A) => K,
  choices: A,
): K {
  const parts = choices.map((each) => (isObject(each) ? keysOfResults.get(each) : choiceKey(each)));
  if (parts.includes(undefined)) return build(...choices);
  const key = `${name}(${parts.join()})`;
  const data = recordOf<VariantData>(key)?.data;
  if (data) {
    const kernel = withLazyBody(data.header, () => build(...choices) as Kernel);
    untraced.set(kernel, data);
    return kernel as K;
  }
  const built = build(...choices);
  if (isKernel(built)) traced.set(key, built);
  else if (isObject(built) && !keysOfResults.has(built)) keysOfResults.set(built, key);
  return built;
}

/**
 * The bundler puts this round each call at the top of our modules that makes `variants`. Nothing
 * but its choices can change such a kernel, so they and its `name` find it without its being traced.
 */
export function naming<A extends unknown[], R>(
  name: string,
  call: (...args: A) => R,
  ...args: A
): R {
  let made = 0;
  building.through = (build) => {
    const own = `${name} ${made++}`;
    return (...choices) => variantOf(own, build, choices);
  };
  try {
    return call(...args);
  } finally {
    building.through = undefined;
  }
}
