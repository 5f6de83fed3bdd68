import { element, fill, table } from '../ui/dom.ts';
import { agreement, digestLabel, machineLabel } from '../ui/results.ts';
import type { Frame } from './session.ts';

interface Leg {
  readonly from: number;
  last: Frame;
  /** Whether every frame has matched the run that never switched. */
  holds: boolean;
}

/** A table of a layout's stretches on one back end after another. */
export class Legs {
  readonly element = element('div');
  readonly #legs: Leg[] = [];

  /** Whether the present back end has yet to take a step. */
  get isFresh(): boolean {
    const { from, last } = this.#legs.at(-1)!;
    return last.step === from;
  }

  begin(frame: Frame): void {
    this.#legs.push({ from: frame.step, last: frame, holds: true });
    this.extend(frame);
  }

  extend(frame: Frame): void {
    const leg = this.#legs.at(-1)!;
    leg.last = frame;
    leg.holds &&= !frame.witness || frame.witness.digest === frame.digest;
    const hint = this.#legs.length === 1 ? 'Switch back end to compare.' : '—';
    const rows = this.#legs.map(({ from, last: { machine, step, digest, witness }, holds }) => [
      machineLabel(machine),
      `${from} to ${step}`,
      digestLabel(digest),
      witness ? element('span', {}, digestLabel(witness.digest), ' ', agreement(holds)) : hint,
    ]);
    fill(this.element, table(['Back end', 'Steps', 'Digest', 'Without switching'], rows));
  }
}
