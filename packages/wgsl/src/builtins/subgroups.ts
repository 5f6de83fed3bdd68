/** WGSL's subgroup and quad functions. A quad is four consecutive lanes. */
import {
  define,
  subgroup,
  subgroupAll,
  subgroupAny,
  subgroupBallot,
  subgroupElect,
  subgroupFirst,
  subgroupShuffle,
  u32x4,
  type SubgroupCombination,
  type Value,
} from '@isobit/ir';
import { complain } from '../errors.ts';
import { concrete, convertsTo, datumOf, integerIn, isInteger } from '../language/datum.ts';
import { INTEGERS, NUMBERS, refuseOperands } from '../language/operators.ts';
import { elementOf, nameOf, type Element } from '../language/types.ts';
import type { Builtin, Word } from './table.ts';

/** How a function says which lane it reads. */
interface Selector {
  readonly isConstant?: boolean;
  readonly takesSigned?: boolean;
  /** A constant must be below it. */
  readonly limit?: number;
}

/** The most lanes that WGSL lets a subgroup have. */
const MOST_LANES = 128;

const ownLane = (): Word => define('u32', { kind: 'builtin', builtin: 'subgroupLane' });

/** Unlike other functions' results, these are not constant when their arguments are. */
function ofValue(takes: readonly Element[], build: (value: Word) => Value): Builtin {
  return (name, args) => {
    const type = args.length === 1 ? args[0].type : undefined;
    if (type?.kind !== 'lanes' || !takes.includes(type.scalar)) refuseOperands(name, args);
    return datumOf(build(concrete(args[0]).value as Word));
  };
}

function ofCondition(build: (condition: Value<'bool'>) => Value): Builtin {
  return (name, args) => {
    if (args.length !== 1 || nameOf(args[0].type) !== 'bool') refuseOperands(name, args);
    return datumOf(build(args[0].value as Value<'bool'>));
  };
}

function reading(laneFor: (selector: Word) => Word, rules: Selector = {}): Builtin {
  const { isConstant, takesSigned, limit = MOST_LANES } = rules;
  return (name, args) => {
    const [value, selector] = args;
    const fits =
      args.length === 2 &&
      value.type.kind === 'lanes' &&
      NUMBERS.includes(value.type.scalar) &&
      isInteger(selector.type) &&
      (takesSigned || convertsTo(elementOf(selector.type)!, 'u32'));
    if (!fits) refuseOperands(name, args);
    if (isConstant || selector.constant) {
      const known = integerIn(selector, `the lane of ${name}`);
      if (known < 0 || known >= limit) complain(`${name} takes 0 to ${limit - 1}, not ${known}`);
    }
    const lane = laneFor(concrete(selector).value!.to('u32') as Word);
    return datumOf(subgroupShuffle(concrete(value).value as Word, lane));
  };
}

const combining = (op: SubgroupCombination, takes = NUMBERS): Builtin =>
  ofValue(takes, (value) => subgroup(op, value));
const swap = (mask: number): Builtin =>
  ofValue(NUMBERS, (value) => subgroupShuffle(value, ownLane().xor(mask)));

export function subgroupBuiltins(): Record<string, Builtin> {
  const fixed = { isConstant: true, takesSigned: true };
  return {
    subgroupAdd: combining('add'),
    subgroupMul: combining('mul'),
    subgroupMin: combining('min'),
    subgroupMax: combining('max'),
    subgroupAnd: combining('and', INTEGERS),
    subgroupOr: combining('or', INTEGERS),
    subgroupXor: combining('xor', INTEGERS),
    subgroupExclusiveAdd: combining('exclusiveAdd'),
    subgroupExclusiveMul: combining('exclusiveMul'),
    subgroupInclusiveAdd: combining('inclusiveAdd'),
    subgroupInclusiveMul: combining('inclusiveMul'),

    subgroupAll: ofCondition(subgroupAll),
    subgroupAny: ofCondition(subgroupAny),
    subgroupBallot: ofCondition((condition) => u32x4(subgroupBallot(condition), 0, 0, 0)),
    subgroupElect: (name, args) =>
      args.length === 0 ? datumOf(subgroupElect()) : refuseOperands(name, args),

    subgroupBroadcastFirst: ofValue(NUMBERS, subgroupFirst),
    subgroupBroadcast: reading((lane) => lane, fixed),
    subgroupShuffle: reading((lane) => lane, { takesSigned: true }),
    subgroupShuffleXor: reading((mask) => ownLane().xor(mask)),
    subgroupShuffleUp: reading((distance) => ownLane().sub(distance)),
    subgroupShuffleDown: reading((distance) => ownLane().add(distance)),

    quadBroadcast: reading((lane) => ownLane().and(28).or(lane), { ...fixed, limit: 4 }),
    quadSwapX: swap(1),
    quadSwapY: swap(2),
    quadSwapDiagonal: swap(3),
  };
}
