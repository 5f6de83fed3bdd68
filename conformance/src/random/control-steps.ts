import {
  breakLoop,
  continueLoop,
  exit,
  fn,
  invocationCount,
  loop,
  range,
  u32,
  variable,
  when,
  type Type,
  type Value,
} from '@isobit/ir';
import type { Step } from './recipe.ts';
import { Scope } from './scope.ts';
import { condition } from './value-steps.ts';

export type WriteBlock = (scope: Scope, steps: readonly Step[]) => void;

export function declareVariable(scope: Scope): void {
  scope.addVariable(variable(scope.pick(scope.drawType())));
}

export function assign(scope: Scope): void {
  const target = scope.pickVariable();
  if (!target) return;
  scope.add(target.get(), { spare: scope.dice.oneIn(2) });
  target.set(scope.pick(target.type));
}

export function jump(scope: Scope): void {
  const { inLoop, leave } = scope.setting;
  const ways = [...(inLoop ? [breakLoop, breakLoop, continueLoop, continueLoop] : []), leave];
  const way = scope.dice.pick(ways);
  if (!way) return;
  if (way !== leave && scope.dice.oneIn(8)) return way();
  when(way === leave ? condition(scope).and(condition(scope)) : condition(scope), way);
}

export function branch(scope: Scope, { blocks }: Step, write: WriteBlock): void {
  const [accept, reject] = blocks.map(
    (steps) => () => write(scope.nested({ together: false }), steps),
  );
  when(condition(scope), accept, reject);
}

function countedBody(
  inner: Scope,
  { blocks }: Step,
  write: WriteBlock,
): (counter: Value<'u32'>) => void {
  return (counter: Value<'u32'>): void => {
    inner.add(counter, { spare: inner.dice.oneIn(2) });
    write(inner, blocks[0]);
  };
}

export function countedLoop(scope: Scope, step: Step, write: WriteBlock): void {
  const { dice } = scope;
  const bound = (mask: number): Value<'u32'> =>
    dice.oneIn(2) ? u32(dice.word() & mask) : scope.pick('u32').and(mask);
  const body = countedBody(
    scope.nested({ inLoop: true, together: false, repeatsPhases: true }),
    step,
    write,
  );
  range(dice.oneIn(2) ? 0 : bound(3), bound(7), body, { step: dice.pick([1, 1, 2, 3]) });
}

/** A loop that the whole workgroup goes round, so that it can hold barriers. */
export function sharedLoop(scope: Scope, step: Step, write: WriteBlock): void {
  const isShared = scope.setting.together && scope.dice.oneIn(2);
  const rounds = isShared ? invocationCount().and(1).add(1) : 2;
  range(0, rounds, countedBody(scope.nested({ inLoop: false, repeatsPhases: true }), step, write));
}

export function openLoop(scope: Scope, { blocks }: Step, write: WriteBlock): void {
  const fuel = variable(scope.pick('u32').and(3).add(1), 'fuel');
  loop(() => {
    when(fuel.eq(0), breakLoop);
    fuel.set(fuel.sub(1));
    write(scope.nested({ inLoop: true, together: false, repeatsPhases: true }), blocks[0]);
  });
}

export function call(scope: Scope, { blocks, seed }: Step, write: WriteBlock): void {
  const { dice } = scope;
  const types: Type[] = [
    'f32',
    'u32',
    ...Array.from({ length: dice.below(4) }, () => scope.drawType()),
  ];
  const result = scope.drawType();
  const routine = fn(`step${seed % 1000}`, types, (...parameters) => {
    const trail = variable(u32(1), 'trail');
    const leave = (): void => exit(early);
    const setting = {
      ...scope.setting,
      memories: [],
      trail,
      leave,
      inLoop: false,
      together: false,
    };
    const inner: Scope = new Scope(setting, ~seed);
    for (const value of parameters) inner.add(value, { spare: true });
    const early = inner.pick(result);
    write(inner, blocks[0]);
    when(trail.and(0x101).eq(0), () => exit(inner.pick(result)));
    return inner.pick(result);
  });
  for (let left = 1 + dice.below(2); left > 0; left--) {
    scope.add(routine(...types.map((type) => scope.pick(type))));
  }
}
