import {
  isConstant,
  lanesOf,
  scalarOf,
  type ExpressionOf,
  type Operand,
  type Type,
} from '@isobit/ir';
import { shuffle, type Code } from '../wasm/code.ts';
import { extractLane, replaceLane, splat } from './operations.ts';

export interface Pick {
  readonly source: Operand;
  readonly lane: number;
}

/** Where each lane of a shuffle's result comes from. */
export function picksOf({ args, lanes }: ExpressionOf<'shuffle'>): Pick[] {
  const available = args.flatMap((source) =>
    Array.from({ length: lanesOf(source.type) }, (_, lane) => ({ source, lane })),
  );
  return lanes.map((lane) => available[lane]);
}

const keyOf = (source: Operand): Operand | number => (isConstant(source) ? source : source.id);

export function pickLanes(
  picks: readonly Pick[],
  type: Type,
  codeOf: (operand: Operand) => Code,
): Code {
  const scalar = scalarOf(type);
  const isVector = ({ source }: Pick): boolean => lanesOf(source.type) > 1;
  const scalarAt = (pick: Pick): Code =>
    isVector(pick) ? extractLane(scalar, codeOf(pick.source), pick.lane) : codeOf(pick.source);
  if (picks.length === 1) return scalarAt(picks[0]);

  // One shuffle takes from two vectors, or a splat from one scalar. The rest is inserted.
  const first = picks.find(isVector) ?? picks[0];
  const second =
    picks.find((pick) => isVector(pick) && keyOf(pick.source) !== keyOf(first.source)) ?? first;
  const sideOf = (pick: Pick): number =>
    [first, second].findIndex(({ source }) => keyOf(source) === keyOf(pick.source));
  const lanes = [0, 1, 2, 3].map((lane) => {
    const pick = picks[Math.min(lane, picks.length - 1)];
    return sideOf(pick) < 0 ? lane : 4 * sideOf(pick) + pick.lane;
  });
  const start = isVector(first)
    ? shuffle(codeOf(first.source), codeOf(second.source), lanes)
    : splat(scalar, codeOf(first.source));
  return picks.reduce<Code>(
    (vector, pick, lane) =>
      sideOf(pick) < 0 ? replaceLane(scalar, vector, lane, scalarAt(pick)) : vector,
    start,
  );
}
