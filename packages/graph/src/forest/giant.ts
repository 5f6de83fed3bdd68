/**
 * After the light edges, one component usually holds most nodes. A bit for each node stays in cache
 * where their components do not, and is enough to drop most of the heavy edges.
 */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  input,
  kernel,
  output,
  range,
  select,
  u32,
  u32x4,
  variable,
  variants,
  type Readable,
  type Value,
} from '@isobit/ir';

const VOTERS = 255;

/** A majority vote of some nodes. Any component would give the same forest. */
const electGiant = variants(() =>
  kernel('forestElectGiant', { componentOf: input(u32), giant: output(u32) }, ({ componentOf }) => {
    const [leader, margin] = [variable(u32(0), 'leader'), variable(u32(0), 'margin')];
    range(0, VOTERS, (voter) => {
      const vote = componentOf.at(voter.mul(0x9e3779b9).mulHigh(componentOf.length));
      leader.set(select(margin.eq(0), vote, leader));
      margin.set(select(vote.eq(leader), margin.add(1), margin.sub(1)));
    });
    return { giant: leader };
  }),
);

const packMembers = variants(() =>
  kernel(
    'forestPackMembers',
    { componentOf: input(u32), giant: input(u32), bits: output(u32) },
    ({ componentOf, giant }, word) => {
      const bits = variable(u32x4(0), 'bits');
      range(0, 8, (quad) => {
        const isMember = componentOf.vectorAt(word.mul(32).add(quad.mul(4)), 4).eq(giant.at(0));
        bits.set(bits.or(select(isMember, u32x4(1, 2, 4, 8).shl(quad.mul(4)), 0)));
      });
      return { bits: bits.lanes().reduce((a, b) => a.or(b)) };
    },
  ),
);

export function flagGiant(engine: Engine, componentOf: DeviceBuffer<'u32'>): DeviceBuffer<'u32'> {
  return engine.scope(() => {
    const { giant } = engine.run(electGiant(), 1, { componentOf });
    const words = Math.ceil(componentOf.length / 32);
    return engine.run(packMembers(), words, { componentOf, giant }).bits;
  });
}

/** 1 or 0. */
export function isInGiant(bits: Readable<'u32'>, node: Value<'u32'>): Value<'u32'> {
  return bits.at(node.shr(5)).shr(node).and(1);
}
