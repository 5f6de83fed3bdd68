/** What WGSL calls references: somewhere that can be read, written and taken apart. */
import { construct, currentTrace, define, select, type Reference, type Value } from '@isobit/ir';
import type { Word } from '../builtins/table.ts';
import { complain } from '../errors.ts';
import { pickLanes } from '../language/construct.ts';
import { composite, datumOf, type Datum } from '../language/datum.ts';
import { lanesType, type LanesType, type WgslType } from '../language/types.ts';
import type { Definition } from '../syntax/tree.ts';

export interface Place {
  readonly type: WgslType;
  /** The `var` that it is part of. */
  readonly root: Definition;
  load(): Datum;
  store(value: Datum): void;
  /** A struct's member, or what a constant index picks. */
  part(position: number): Place;
  /** What an index picks at run time. Out of range, it reads as zero and ignores writes. */
  element(index: Word): Place;
}

export const spaceOf = ({ root }: Place): string => root.space ?? 'function';

export function pointerTo(place: Place): Datum {
  const type: WgslType = { kind: 'pointer', space: spaceOf(place), target: place.type };
  return { type, constant: false, place } as Datum;
}

export function placeBehind(pointer: Datum): Place | undefined {
  return (pointer as { place?: Place }).place;
}

export function partOfValue(whole: Datum, position: number): Datum {
  if (!whole.parts) return pickLanes([whole], [position]);
  return { ...whole.parts[position], constant: whole.constant };
}

export type Picker = (whole: Datum, index: Word, root?: Definition) => Datum;

/** A variable that is never assigned to, or a uniform: it simply is its value. */
export function fixedPlace(root: Definition, value: Datum, pick: Picker): Place {
  return {
    type: value.type,
    root,
    load: () => value,
    // The facts now say that it changes, so this translation will be discarded.
    store() {},
    part: (position) => fixedPlace(root, partOfValue(value, position), pick),
    element: (index) => fixedPlace(root, pick(value, index, root), pick),
  };
}

export function declareVariable(first: Value, name?: string): Reference {
  const trace = currentTrace();
  const variable = trace.reference(first.type);
  trace.add({ kind: 'var', variable, value: first.operand(), name });
  return variable;
}

export const read = (variable: Reference): Value =>
  define(variable.type, { kind: 'get', variable });

export function write(variable: Reference, value: Value): void {
  currentTrace().add({ kind: 'set', variable, value: value.operand() });
}

/** A variable with each of its scalars and vectors in a variable of the IR. */
export function heldPlace(root: Definition, first: Datum, pick: Picker, name = root.name): Place {
  const { type } = first;
  if (first.value) {
    const variable = declareVariable(first.value, name);
    const place: Place = {
      type,
      root,
      load: () => datumOf(read(variable)),
      store: ({ value }) => write(variable, value!),
      part: (lane) => lanePlace(place, lane, pick),
      element: (lane) => lanePlace(place, lane, pick),
    };
    return place;
  }
  const parts = first.parts!.map((part, k) =>
    heldPlace(root, part, pick, `${name}_${type.kind === 'struct' ? type.members[k].name : k}`),
  );
  const load = (): Datum =>
    composite(
      type,
      parts.map((part) => part.load()),
    );
  return {
    type,
    root,
    load,
    store: (value) => parts.forEach((part, k) => part.store(value.parts![k])),
    part: (position) => parts[position],
    // The facts now say that it belongs in memory.
    element: (index) => fixedPlace(root, pick(load(), index, root), pick),
  };
}

/** Some lanes of a vector, as in `v.zx`. A store leaves the others untouched. */
export function swizzledPlace(vector: Place, lanes: readonly number[], pick: Picker): Place {
  const place: Place = {
    type: lanesType((vector.type as LanesType).scalar, lanes.length),
    root: vector.root,
    load: () => pickLanes([vector.load()], lanes),
    store(value) {
      if (new Set(lanes).size < lanes.length) complain('a lane is assigned to twice');
      lanes.forEach((lane, k) => vector.part(lane).store(partOfValue(value, k)));
    },
    part: (position) => vector.part(lanes[position]),
    element: (index) => lanePlace(place, index, pick),
  };
  return place;
}

function lanePlace(vector: Place, lane: number | Word, pick: Picker): Place {
  const { scalar, lanes } = vector.type as LanesType;
  const positions = [...Array(lanes).keys()];
  const replaced = (whole: Datum, part: Datum): Datum => {
    if (typeof lane === 'number') {
      return pickLanes([whole, part], positions.with(lane, lanes));
    }
    const isChosen = construct(`u32x${lanes}` as 'u32', positions).eq(lane);
    return datumOf(select(isChosen, part.value as Word, whole.value as Word));
  };
  return {
    ...vector,
    type: lanesType(scalar),
    load: () =>
      typeof lane === 'number' ? partOfValue(vector.load(), lane) : pick(vector.load(), lane),
    store: (value) => vector.store(replaced(vector.load(), value)),
  };
}
