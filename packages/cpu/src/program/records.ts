/** Checks the fields of a record once, where data decides which record it is. */
import { isConstant, lanesOf, type Operand } from '@isobit/ir';
import { copySteps } from './copy.ts';
import { limitOf, splitIndex, strideOf, withPlace } from './places.ts';
import type { Program } from './program.ts';
import {
  accessedType,
  definitionsIn,
  mapNested,
  placeOf,
  reachOf,
  stepsIn,
  type Step,
  type Steps,
} from './steps.ts';

/** Each check copies the rest of the loop's body, up to this many steps in all. */
const MOST_COPIED = 500;

export function checkRecordsOnce(program: Program, body: Steps): Steps {
  const definitions = definitionsIn(body);
  let budget = MOST_COPIED;

  /** How far past `record` an access that is not yet safe to `memory` starts, if it is counted from there. */
  function fieldOf(step: Step, memory: string, record: Operand): number | undefined {
    const place = placeOf(step);
    if (place?.memory !== memory || place.isSafe) return undefined;
    const { root, ahead } = splitIndex(place.index, definitions);
    return !isConstant(root) && !isConstant(record) && root.id === record.id ? ahead : undefined;
  }

  function check(rest: Steps): Steps | undefined {
    const first = placeOf(rest[0]);
    if (!first || first.isSafe) return undefined;
    const { memory } = first;
    const { root } = splitIndex(first.index, definitions);
    const stride = strideOf(program, memory);
    const all = stepsIn(rest);
    const reaches = all.flatMap((step) => {
      const field = fieldOf(step, memory, root);
      return field === undefined
        ? []
        : field + reachOf(stride, placeOf(step)!.offset, lanesOf(accessedType(step)));
    });
    if (reaches.length < 2 || all.length > budget) return undefined;
    budget -= all.length;

    const mark = (step: Step): Step => {
      const field = fieldOf(step, memory, root);
      if (field === undefined) return mapNested(step, (nested) => nested.map(mark));
      const place = placeOf(step)!;
      return withPlace(step, {
        ...place,
        index: root,
        offset: place.offset + field * stride,
        isSafe: true,
      });
    };
    const steps: Step[] = [];
    const limit = limitOf(program, memory, Math.max(...reaches), steps);
    const condition = program.ids.define(steps, 'bool', {
      kind: 'op',
      op: 'ge',
      args: [root, limit],
    });
    // V8 puts the second branch in line, and gives it the first pick of the registers.
    return [
      ...steps,
      { kind: 'if', condition, accept: copySteps(rest, program.ids), reject: walk(rest.map(mark)) },
    ];
  }

  function walk(steps: Steps): Steps {
    for (let position = 0; position < steps.length; position++) {
      const checked = placeOf(steps[position]) && check(steps.slice(position));
      if (checked) return [...steps.slice(0, position), ...checked];
    }
    const last = steps.at(-1);
    return last?.kind === 'region' ? steps.with(-1, mapNested(last, walk)) : steps;
  }

  return walk(body);
}
