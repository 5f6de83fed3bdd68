/**
 * Puts the accesses of a cluster in their defined order. A row holds those that one invocation makes
 * in one phase, and rows are numbered by workgroup, then phase, then invocation.
 */
import type { Cluster } from '../analysis/contention.ts';
import type { Phase } from '../analysis/phase-graph.ts';
import { timesOf, type Site } from '../analysis/sites.ts';
import { u32 } from '../builder/constructors.ts';
import { variable, when, type Variable } from '../builder/control.ts';
import { define, select, type Value } from '../builder/value.ts';
import type { Access, Kernel, Statement } from '../nodes.ts';
import { statementsIn } from '../walk.ts';
import {
  addReplaced,
  builtinWord,
  declareBuffer,
  derive,
  freeNameIn,
  lengthOf,
  loadWord,
  NeedsSequence,
  storeValue,
  wordOf,
  type Word,
} from './derive.ts';
import { sliceFor, type Slice } from './slice.ts';

/** An atomic, or some statements that work on one word together. */
export interface Event {
  /** It happens at the last of them. */
  readonly statements: readonly Statement[];
  readonly phase: Phase;
  /** How often one invocation can get there. */
  readonly times: number;
  readonly access: Access;
  /** Adds what it needs in place of its statements, and gives the words that describe it. */
  operands(): Word[];
}

/** A row with room for more would waste most of it. */
const MOST_IN_FIXED_ROW = 32;
/** Stands for a result that is not known yet. */
const UNKNOWN = 'an atomic result';

export function eventAt(site: Site, operand: () => Word): Event {
  const { statement, phase, access } = site;
  return {
    statements: [statement],
    phase,
    times: timesOf(site),
    access,
    operands: () => [operand()],
  };
}

export class Events {
  /** The buffers that the kernels made here add. */
  readonly names: Record<'sums' | 'starts' | 'keys' | 'operands' | 'results', string>;
  /** The most events in a row, unless they must be counted. */
  readonly rowLength: number | undefined;
  readonly phases: readonly Phase[];
  readonly #kernel: Kernel;
  readonly #cluster: Cluster;
  readonly #events = new Map<Statement, Event>();

  constructor(kernel: Kernel, cluster: Cluster, events: readonly Event[]) {
    this.#kernel = kernel;
    this.#cluster = cluster;
    for (const event of events) for (const each of event.statements) this.#events.set(each, event);
    this.phases = [...new Set(events.map(({ phase }) => phase))];
    if (this.phases.some(({ repeats }) => repeats)) this.#refuse('is in a loop with a barrier');
    const lengths = this.phases.map((phase) =>
      events.reduce((sum, event) => sum + (event.phase === phase ? event.times : 0), 0),
    );
    this.rowLength = Math.max(...lengths) <= MOST_IN_FIXED_ROW ? Math.max(...lengths) : undefined;
    const named = (role: string): string => freeNameIn(kernel, cluster.memory.name + role);
    this.names = {
      sums: named('Sums'),
      starts: named('Starts'),
      keys: named('Keys'),
      operands: named('Operands'),
      results: named('Results'),
    };
  }

  #refuse(problem: string): never {
    const { memory, sites } = this.#cluster;
    const { at } = (sites.find(({ isUsed }) => isUsed) ?? sites[0]).statement;
    throw new NeedsSequence(`an atomic on "${memory.name}" whose order shows ${problem}`, at);
  }

  rowOf(phase: Phase): Word {
    if (this.phases.length === 1) return builtinWord('index');
    const block = builtinWord('workgroupIndex')
      .mul(this.phases.length)
      .add(this.phases.indexOf(phase));
    return block.mul(this.#kernel.workgroupSize!).add(builtinWord('localIndex'));
  }

  /**
   * The kernel with each event replaced. `act` gets a variable of the event's row, which starts as
   * zero, and gives the event's result if it knows one.
   */
  replaced(
    declare: () => void,
    act: (event: Event, running: Variable<'u32'>) => Word | void,
  ): Kernel {
    return derive(this.#kernel, () => {
      declare();
      const running = this.phases.map(() => variable(u32(0), 'running'));
      addReplaced(this.#kernel.body, (statement): Value | 'replaced' | undefined => {
        const event = this.#events.get(statement);
        if (!event) return undefined;
        if (statement !== event.statements.at(-1)) return 'replaced';
        const result = act(event, running[this.phases.indexOf(event.phase)]);
        if (statement.kind !== 'let') return 'replaced';
        const word = result ?? define('u32', { kind: 'uniform', uniform: UNKNOWN });
        return word.bitcast(statement.result.type as 'u32');
      });
    });
  }

  /** The part of a kernel that fills some buffers, which must not need any event's result. */
  sliced(kernel: Kernel, roots: readonly string[]): Slice {
    const slice = sliceFor(kernel, roots);
    const needsResult = statementsIn(slice.kernel.body).some(
      (each) =>
        each.kind === 'let' && 'uniform' in each.expression && each.expression.uniform === UNKNOWN,
    );
    return needsResult ? this.#refuse('decides where or whether another one acts') : slice;
  }

  /** Adds up a word of each event into the zeroed `sums`, by row. */
  summing(addendOf: (event: Event) => Word): Slice {
    const { sums } = this.names;
    const isOwn = this.phases.length === 1;
    const kernel = this.replaced(
      () => declareBuffer(sums, isOwn ? { access: 'output', slot: 1 } : { access: 'storage' }),
      (event, running) => {
        running.set(running.add(addendOf(event)));
        storeValue(sums, isOwn ? u32(0) : this.rowOf(event.phase), running);
      },
    );
    return this.sliced(kernel, [sums]);
  }

  /** Numbers the events in order. With no `rowLength`, `starts` gives each row's first number. */
  numbered(
    declare: () => void,
    act: (event: Event, number: Word, isInRow: Value<'bool'>) => Word | void,
  ): Kernel {
    const { rowLength, names } = this;
    return this.replaced(
      () => {
        declare();
        if (!rowLength) declareBuffer(names.starts, { access: 'input' });
      },
      (event, running) => {
        const [row, place] = [this.rowOf(event.phase), running.get()];
        running.set(place.add(1));
        const start = rowLength ? row.mul(rowLength) : loadWord(names.starts, row);
        return act(event, start.add(place), place.lt(rowLength ?? 0x7fffffff));
      },
    );
  }

  /** Writes a record of each event: to the zeroed `keys` one more than its word's number, and its operands. */
  recording(words: number): Kernel {
    const { keys, operands } = this.names;
    const { name, stride } = this.#cluster.memory;
    return this.numbered(
      () => {
        declareBuffer(keys, { access: 'storage' });
        declareBuffer(operands, { access: 'storage' }, 'u32', words);
      },
      (event, number, isInRow) => {
        const fields = event.operands();
        const element = wordOf(event.access.index);
        const key = element.mul(stride).add(event.access.offset + 1);
        // The test always holds, and lets the record be seen as the invocation's own.
        when(isInRow, () => {
          storeValue(keys, number, select(element.lt(lengthOf(name)), key, 0));
          fields.forEach((field, offset) => storeValue(operands, number, field, offset));
        });
      },
    );
  }
}
