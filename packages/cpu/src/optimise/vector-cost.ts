/** Whether four invocations side by side beat four in turn, counted in WebAssembly instructions. */
import {
  accessedType,
  accessOf,
  ASSUMED_ROUNDS,
  isLoop,
  lanesOf,
  roundsOf,
  wordsOf,
  type Block,
  type LaneUniformity,
  type Op,
  type Statement,
  type StatementOf,
} from '@isobit/ir';
import { WIDTH } from '../wasm/code.ts';

/** Lanes idle while the longest of four loops ends. */
const UNEVEN_LOOP_WASTE = 1.4;
/** What a branch on data costs in mispredictions, in instructions. */
const BRANCH_COST = 4;
/** Instructions for one vector, where that is not one. */
const VECTOR_COSTS: Partial<Record<Op, number>> = {
  shl: 14,
  shr: 14,
  leadingZeros: 12,
  trailingZeros: 12,
  mulHigh: 7,
};

/** Instructions for one invocation alone, and for four side by side. */
interface Costs {
  alone: number;
  vector: number;
}

function costOfAccess(statement: Statement, lanes: LaneUniformity): Costs {
  const { index, memory } = accessOf(statement)!;
  const words = wordsOf(accessedType(statement));
  const stride = lanes.strideOf(index);
  if (stride === undefined) return { alone: 3, vector: words === 1 ? 17 : 25 };
  const isOneLoad = lanes.localArrays.has(memory)
    ? stride === 0
    : stride === 0 || (stride === 1 && lanesOf(accessedType(statement)) === 1);
  return { alone: 2, vector: isOneLoad ? 1 + words : 7 + 2 * words };
}

function costOfLet({ result, expression }: StatementOf<'let'>, lanes: LaneUniformity): Costs {
  if (
    expression.kind === 'get' ||
    (expression.kind === 'op' &&
      expression.op === 'bitcast' &&
      expression.args[0].type === result.type)
  )
    return { alone: 0, vector: 0 };
  if (lanes.strideOf(result) !== undefined) return { alone: 1, vector: 1 };
  if (expression.kind !== 'op') return { alone: 1, vector: 0 };
  const { op, args } = expression;
  const words = wordsOf(result.type);
  const isSlow = op === 'div' || op === 'rem' || op === 'sqrt';
  if (isSlow) return { alone: 8, vector: words * (result.type[0] === 'f' ? 8 : 24) };
  const isEvenShift = (op === 'shl' || op === 'shr') && lanes.isUniform(args[1]);
  return { alone: 1, vector: words * (isEvenShift ? 1 : (VECTOR_COSTS[op] ?? 1)) };
}

function costOfBlock(block: Block, lanes: LaneUniformity): Costs {
  const total = { alone: 0, vector: 0 };
  const add = ({ alone, vector }: Costs, timesAlone = 1, timesVector = timesAlone): void => {
    total.alone += alone * timesAlone;
    total.vector += vector * timesVector;
  };
  const of = (nested: Block): Costs => costOfBlock(nested, lanes);
  for (const statement of block) {
    if (accessOf(statement)) add(costOfAccess(statement, lanes));
    else if (statement.kind === 'let') add(costOfLet(statement, lanes));
    else if (statement.kind === 'block') add(of(statement.body));
    else if (statement.kind === 'if') {
      add(
        lanes.diverges(statement)
          ? { alone: BRANCH_COST, vector: BRANCH_COST + 4 }
          : { alone: 1, vector: 1 },
      );
      for (const branch of [statement.accept, statement.reject])
        add(of(branch), 0.5, lanes.diverges(statement) ? 0.9 : 0.5);
    } else if (isLoop(statement)) {
      const rounds = (statement.kind === 'for' && roundsOf(statement)) || ASSUMED_ROUNDS;
      const isUneven =
        lanes.diverges(statement) || statement.body.some((inner) => lanes.losesLanes(inner));
      add(of(statement.body), rounds, isUneven ? rounds * UNEVEN_LOOP_WASTE : rounds);
      add({ alone: 2, vector: isUneven ? 8 : 2 }, rounds);
    } else if (statement.kind === 'set' && lanes.isMasked(statement))
      add({ alone: 0, vector: 3 }, wordsOf(statement.value.type));
  }
  return total;
}

export function vectorisingPays(body: Block, lanes: LaneUniformity, spills = 0): boolean {
  const { alone, vector } = costOfBlock(body, lanes);
  return vector + spills <= 0.85 * WIDTH * alone;
}
