import { isConstant, lanesOf, type Reference } from '@isobit/ir';
import {
  accessedType,
  mapNested,
  placeOf,
  stepsIn,
  type Ids,
  type Scratch,
  type Step,
  type Steps,
} from './steps.ts';

const MOST_VARIABLES = 64;

/** Turns each short local array that is only used by whole, constant elements into variables. */
export function promoteArrays(body: Steps, arrays: readonly Scratch[], ids: Ids): Steps {
  const promoted = new Map<string, Reference[]>();
  for (const { space, name, type, length, copies } of arrays) {
    if (space !== 'local' || copies || length > MOST_VARIABLES) continue;
    promoted.set(
      name,
      Array.from({ length }, () => ids.fresh(type)),
    );
  }
  for (const step of promoted.size > 0 ? stepsIn(body) : []) {
    const place = placeOf(step);
    if (!place) continue;
    const variable = isConstant(place.index) && promoted.get(place.memory)?.[place.index.bits[0]];
    if (!variable || place.offset > 0 || variable.type !== accessedType(step))
      promoted.delete(place.memory);
  }

  function promote(step: Step): Step | Steps {
    if (step.kind === 'clear' && promoted.has(step.memory)) {
      return promoted.get(step.memory)!.map((variable) => {
        const value = { type: variable.type, bits: Array<number>(lanesOf(variable.type)).fill(0) };
        return { kind: 'var', variable, value };
      });
    }
    const place = placeOf(step);
    const variable =
      place && isConstant(place.index) && promoted.get(place.memory)?.[place.index.bits[0]];
    if (variable && step.kind === 'let') return { ...step, expression: { kind: 'get', variable } };
    if (variable && step.kind === 'store') return { kind: 'set', variable, value: step.value };
    return mapNested(step, (nested) => nested.flatMap(promote));
  }
  return promoted.size > 0 ? body.flatMap(promote) : body;
}
