import type { BackendName } from 'isobit';
import { counted } from '../state/phrases.ts';
import { badge, element, table, type Child } from '../ui/dom.ts';
import { agreement, digestLabel, duration, machineLabel } from '../ui/results.ts';
import type { KernelRun, Refusal } from './session.ts';
import { isDoubted, type Doubts } from './verdict.ts';

const COLUMNS = ['Back end', 'Digest', 'Against the first', 'First run', 'Best repeat'];

export type Turn = KernelRun | (Refusal & { readonly backend: BackendName });

function rowOf(turn: Turn, isFirst: boolean, doubts: Doubts): Child[] {
  if ('problem' in turn)
    return [
      machineLabel(turn),
      turn.isAvailable ? badge('failed', 'bad') : badge('not available', 'plain'),
    ];
  const { machine, digest, differences, isOnCpu, milliseconds, bestMilliseconds } = turn;
  const same = isDoubted(doubts) ? badge('equal this time', 'plain') : agreement(true);
  return [
    element('span', {}, machineLabel(machine), isOnCpu && badge('handed to the CPU', 'warn')),
    digestLabel(digest),
    isFirst
      ? '—'
      : differences > 0
        ? badge(`differs in ${counted(differences, 'value')}`, 'bad')
        : same,
    duration(milliseconds),
    duration(bestMilliseconds),
  ];
}

export function comparison(turns: readonly Turn[], doubts: Doubts): HTMLElement {
  const first = turns.find((turn) => 'digest' in turn);
  return table(
    COLUMNS,
    turns.map((turn) => rowOf(turn, turn === first, doubts)),
  );
}
