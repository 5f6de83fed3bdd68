/** Steps whose results show the order of the invocations, or that no fragment shader has as it is. */
import {
  breakLoop,
  currentTrace,
  define,
  exit,
  invocationIndex,
  isWide,
  loop,
  range,
  subgroup,
  subgroupShuffle,
  u32,
  variable,
  when,
  workgroupIndex,
  type Memory,
  type Value,
} from '@isobit/ir';
import type { WriteBlock } from './control-steps.ts';
import { named, put, startOf, update } from './memory-steps.ts';
import type { Step } from './recipe.ts';
import { wordsIn, type Scope } from './scope.ts';

type Word = Value<'u32'>;

const RANKING = [
  'add',
  'add',
  'add',
  'min',
  'max',
  'or',
  'xor',
  'exchange',
  'compareExchange',
] as const;
/** How many scatters a program can have, each with elements of its own. */
const SCATTERS = 4;
export const RUN_LENGTH = 4;

/** Most results go straight to the trail, as one that decides another atomic sends all to the CPU. */
function keep(scope: Scope, result: Value): void {
  const { trail } = scope.setting;
  if (scope.dice.oneIn(8)) scope.add(result);
  else trail.set(trail.mul(33).add(wordsIn(result).reduce((a, b) => a.mul(31).add(b))));
}

function withMemory(
  name: string,
  write: (scope: Scope, memory: Memory) => void,
): (scope: Scope) => void {
  return (scope) => {
    const memory = named(scope, name);
    if (memory) write(scope, memory);
  };
}

const oneAs = (type: 'u32'): Word => (isWide(type) ? u32(1).to(type) : u32(1).bitcast(type));

export const ticket = withMemory('tickets', (scope, memory) => {
  const index = scope.dice.oneIn(3) ? workgroupIndex().mul(4).add(1) : u32(2 * scope.dice.below(2));
  const addend = scope.dice.oneIn(2) ? oneAs(memory.type as 'u32') : scope.pick(memory.type);
  keep(
    scope,
    scope.dice.oneIn(8) ? update(memory, 'load', index) : update(memory, 'add', index, addend),
  );
});

function rankIn(scope: Scope, memory: Memory): void {
  const choice = scope.dice.oneIn(12) ? scope.dice.word() : scope.setting.seed;
  const op = RANKING[choice % RANKING.length];
  const args = Array.from({ length: op === 'compareExchange' ? 2 : 1 }, () =>
    scope.pick(memory.type),
  );
  keep(scope, update(memory, op, scope.pick('u32').and(7), ...args));
}

export const rank = withMemory('ranks', rankIn);
export const localRank = withMemory('seats', rankIn);

/** A sum of floats, or a hash, by compare-exchange. */
export const fold = withMemory('sums', (scope, memory) => {
  const [index, isFloat] = [scope.pick('u32').and(3), scope.dice.oneIn(3)];
  const operand = scope.pick(isFloat ? 'f32' : 'u32');
  const joined = (word: Word): Word =>
    isFloat
      ? word
          .bitcast('f32')
          .add(operand as Value<'f32'>)
          .bitcast('u32')
      : word.mul(31).add(operand as Word);
  const expected = variable(scope.dice.oneIn(2) ? u32(0) : (update(memory, 'load', index) as Word));
  loop(() => {
    const guess = expected.get();
    expected.set(update(memory, 'compareExchange', index, guess, joined(guess)) as Word);
    when(expected.eq(guess), breakLoop);
  });
});

/** Stores that collide. In two phases they would race. */
export const scatter = withMemory('scattered', (scope, memory) => {
  const { made, repeatsPhases } = scope.setting;
  if (repeatsPhases || made.scatters === SCATTERS) return;
  put(
    startOf(memory, scope.pick('u32').and(3).mul(SCATTERS).add(made.scatters++)),
    scope.pick(memory.type),
  );
});

/** Stores in a loop of unknown length, to elements that are the invocation's though not provably. */
export const storeRun = withMemory('runs', (scope, memory) => {
  const first = invocationIndex().xor(3).mul(RUN_LENGTH);
  const [left, value] = [variable(scope.pick('u32').rem(RUN_LENGTH + 1)), scope.pick('u32')];
  const readsBack = scope.dice.oneIn(2);
  loop(() => {
    when(left.eq(0), breakLoop);
    left.set(left.sub(1));
    const neighbour = startOf(memory, first.add(left.add(1).rem(RUN_LENGTH)));
    const other = readsBack ? define('u32', { kind: 'load', ...neighbour }) : left;
    put(startOf(memory, first.add(left)), value.add(other));
  });
});

/** Any subgroup operation, in any control flow. */
export function acrossLanes(scope: Scope): void {
  if (!named(scope, 'tile')) return;
  const op = scope.dice.pick(['add', 'min', 'max', 'exclusiveAdd', 'ballot', 'shuffle'] as const);
  const value = scope.pick(scope.dice.pick(['u32', 'i32'] as const));
  if (op === 'ballot')
    scope.add(define('u32', { kind: 'subgroup', op, args: [scope.pick('bool').operand()] }));
  else
    scope.add(op === 'shuffle' ? subgroupShuffle(value, scope.pick('u32')) : subgroup(op, value));
}

/** A branch, loop or exit that a whole workgroup takes, and its neighbour may not. */
export function byWorkgroup(scope: Scope, { blocks }: Step, write: WriteBlock): void {
  const { dice, setting } = scope;
  if (!named(scope, 'tile')) return;
  const loaded = (): Word =>
    define('u32', { kind: 'load', memory: 'words', index: u32(1).operand(), offset: 0 });
  const choice = (dice.oneIn(4) ? loaded() : workgroupIndex()).add(dice.below(3)).rem(3);
  const looped = (): void => write(scope.nested({ inLoop: false, repeatsPhases: true }), blocks[0]);
  const way = dice.below(4);
  if (way === 0) return when(choice.ne(0), () => write(scope.nested({}), blocks[0]));
  if (way === 1) return range(0, choice, looped);
  const left = variable(dice.oneIn(2) ? choice : u32(2));
  loop(() => {
    when(left.eq(0), breakLoop);
    looped();
    left.set(left.sub(1));
    if (way === 3 && setting.together)
      when(choice.eq(1), () =>
        currentTrace().add({ kind: dice.pick(['continue', 'return'] as const) }),
      );
  });
  if (setting.together && dice.oneIn(4)) when(choice.eq(2), exit);
}
