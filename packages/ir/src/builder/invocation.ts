import type { Builtin } from '../nodes.ts';
import { u32x3 } from './constructors.ts';
import { userLocation } from './location.ts';
import { currentTrace } from './trace.ts';
import { define, type Value } from './value.ts';

/** The uniform through which the engine passes a count that was given as `[x, y, z]`. */
export const EXTENT_UNIFORM = 'invocationExtent';

function builtin(name: Builtin, at?: string): Value<'u32'> {
  return define('u32', { kind: 'builtin', builtin: name }, at);
}

const indices = new WeakSet<object>();

export function invocationIndex(): Value<'u32'> {
  const index = builtin('index');
  indices.add(index);
  return index;
}

export const isInvocationIndex = (value: unknown): boolean => indices.has(value as object);

/** How many invocations were asked for, before any rounding up to whole workgroups. */
export function invocationCount(): Value<'u32'> {
  return builtin('count');
}

/** This invocation's place in a count of `[x, y, z]`, with x varying fastest. */
export function invocationId(): Value<'u32x3'> {
  const { uniforms } = currentTrace();
  if (!uniforms.some(({ name }) => name === EXTENT_UNIFORM)) {
    uniforms.push({ name: EXTENT_UNIFORM, type: 'u32x3' });
  }
  const extent = define('u32x3', { kind: 'uniform', uniform: EXTENT_UNIFORM });
  const index = invocationIndex();
  const row = index.div(extent.x);
  return u32x3(index.rem(extent.x), row.rem(extent.y), row.div(extent.y));
}

/** This invocation's index within its workgroup. */
export function localIndex(): Value<'u32'> {
  return builtin('localIndex', userLocation());
}

/** The index of this invocation's workgroup. */
export function workgroupIndex(): Value<'u32'> {
  return builtin('workgroupIndex', userLocation());
}

/** This invocation's index within its subgroup. */
export function subgroupLane(): Value<'u32'> {
  return builtin('subgroupLane', userLocation());
}

/** 32, unless the kernel declares `anyOrder` and so gets the device's own subgroups. */
export function subgroupSize(): Value<'u32'> {
  return builtin('subgroupSize', userLocation());
}
