import {
  uniformityOf,
  expandOwnSlots,
  statementsIn,
  type Kernel,
  type Reference,
  type Routine,
} from '@isobit/ir';
import { splitAtBarriers } from './barriers.ts';
import { Flattener, routinesToInline } from './flatten.ts';
import { Ids, inRegion, word, type Scratch, type Step, type Steps } from './steps.ts';

/** Runs the units from `first` up to `end`. A unit is a workgroup, or else an invocation. */
export interface Program {
  readonly kernel: Kernel;
  readonly inlined: ReadonlySet<Routine>;
  readonly ids: Ids;
  readonly arrays: readonly Scratch[];
  readonly localArrays: ReadonlySet<string>;
  readonly first: Reference;
  readonly end: Reference;
  readonly body: Steps;
}

export function programOf(source: Kernel): Program {
  const kernel = expandOwnSlots(source);
  const inlined = routinesToInline(kernel);
  const ids = new Ids();
  const [first, end, unit, member] = [0, 1, 2, 3].map(() => ids.fresh('u32'));
  const size = kernel.workgroupSize ?? 1;
  const hasBarriers = size > 1 && statementsIn(kernel.body).some(({ kind }) => kind === 'barrier');
  const arrays: Scratch[] = kernel.memories
    .filter((memory) => memory.space !== 'buffer')
    .map((array) => (hasBarriers && array.space === 'local' ? { ...array, copies: size } : array));
  const clear = (space: Scratch['space']): Step[] =>
    arrays.flatMap((array) => (array.space === space ? { kind: 'clear', memory: array.name } : []));

  const label = {};
  const round = clear('workgroup');
  if (size === 1) {
    const builtins = { index: unit, workgroupIndex: unit, localIndex: word(0) };
    const body = new Flattener({ kernel, ids, inlined, builtins }).kernel(label);
    round.push(...clear('local'), ...inRegion(label, body));
  } else {
    const opening: Step[] = [];
    const index = ids.compute(opening, 'add', ids.compute(round, 'mul', unit, word(size)), member);
    const builtins = { index, workgroupIndex: unit, localIndex: member };
    const split = hasBarriers && { copy: member, divergent: uniformityOf(kernel).divergent };
    const flattener = new Flattener({ kernel, ids, inlined, builtins, ...split });
    const body = [...opening, ...flattener.kernel(label)];
    if (hasBarriers) {
      round.push(...clear('local'), ...splitAtBarriers(body, { ids, size, member, label, arrays }));
    } else {
      const members = {
        counter: member,
        from: word(0),
        to: word(size),
        step: 1,
        independent: true,
      };
      round.push({ kind: 'for', ...members, body: [...clear('local'), ...inRegion(label, body)] });
    }
  }
  const independent = kernel.workgroupSize === undefined;
  const units: Step = {
    kind: 'for',
    counter: unit,
    from: first,
    to: end,
    step: 1,
    body: round,
    independent,
  };
  const localArrays = new Set(arrays.flatMap(({ space, name }) => (space === 'local' ? name : [])));
  return { kernel, inlined, ids, arrays, localArrays, first, end, body: [units] };
}
