/** Runs a region with native arithmetic, and again with gradual underflow if a value came near zero. */
import { dependenceOf, type Uniformity } from '../../analysis/uniformity.ts';
import type { FloatBounds } from '../../analysis/float-bounds.ts';
import { bool } from '../../builder/constructors.ts';
import { variable, when, type Variable } from '../../builder/control.ts';
import { currentTrace } from '../../builder/trace.ts';
import { define, Value } from '../../builder/value.ts';
import { bitsOf, MAGNITUDE, power } from '../../maths/float-bits.ts';
import type { Flag } from '../../maths/lane-wise.ts';
import { isConstant, type Block, type Operand, type Reference } from '../../nodes.ts';
import { definedId, definedReference, mapBlocks, renameIn, statementsIn } from '../../walk.ts';
import { checksFor, type Check } from './checks.ts';

/** Statements that can run twice, with what flushing could change in them. */
export interface Region extends Uniformity {
  readonly block: Block;
  /** The variables that it sets, of those declared before it. */
  readonly outerVariables: readonly Reference[];
  /** The values that later statements can see, and that flushing could change. */
  readonly results: readonly Reference[];
  /** Likewise for variables. */
  readonly changedVariables: readonly Reference[];
}

export function regionOf(block: Block, risky: ReadonlySet<number>): Region {
  const dependence = dependenceOf(block, ({ result }) => risky.has(result.id));
  const statements = statementsIn(block);
  const inner = new Set(statements.map(definedId));
  const assigned = statements.flatMap((each) => (each.kind === 'set' ? each.variable : []));
  const outerVariables = [...new Map(assigned.map((each) => [each.id, each])).values()].filter(
    ({ id }) => !inner.has(id),
  );
  const declared = block.flatMap((each) => (each.kind === 'var' ? each.variable : []));
  const isAffected = ({ id }: Reference): boolean => dependence.varying.has(id);
  return {
    ...dependence,
    block,
    outerVariables,
    results: block.flatMap((each) => (each.kind === 'let' ? each.result : [])).filter(isAffected),
    changedVariables: [...outerVariables, ...declared].filter(isAffected),
  };
}

const read = (source: Reference): Operand =>
  define(source.type, { kind: 'get', variable: source }).operand();

const freshNames = (references: readonly Reference[]): Map<number, Reference> =>
  new Map(references.map(({ id, type }) => [id, currentTrace().reference(type)]));

function addAll(block: Block): void {
  for (const statement of block) currentTrace().add(statement);
}

function fails({ operand, least }: Check): Flag {
  // Zero becomes the highest i32, and the smallest subnormal the lowest.
  const rank = bitsOf(new Value(operand)).and(MAGNITUDE).add(MAGNITUDE).bitcast('i32');
  const lanes = rank.lt((power(least) + MAGNITUDE) | 0).lanes();
  return lanes.reduce((any, lane) => any.or(lane));
}

/** Tests each value where it is defined, which is outside a loop if it can be. */
function addChecked(region: Region, checks: readonly Check[], missed: Variable<'bool'>): void {
  const trace = currentTrace();
  const note = (check: Check): void => missed.set(missed.or(fails(check)));
  const inner = new Set(statementsIn(region.block).map(definedId));
  const byId = new Map<number | undefined, Check>();
  for (const check of checks) {
    if (isConstant(check.operand) || !inner.has(check.operand.id)) note(check);
    else byId.set(check.operand.id, check);
  }

  function write(block: Block, isLoopBody: boolean): void {
    // A flushed value could keep such a loop going for ever.
    if (isLoopBody && region.divergent.has(block[0]))
      when(missed, () => trace.add({ kind: 'break' }));
    for (const statement of block) {
      const isLoop = 'body' in statement;
      trace.add(mapBlocks(statement, (nested) => trace.block(() => write(nested, isLoop))));
      const check = byId.get(definedId(statement));
      if (check) note(check);
    }
  }
  write(region.block, false);
}

/** Adds the region to the current trace. `careful` is the same statements, right for any values. */
export function addSpeculated(region: Region, careful: Block, proven: FloatBounds): void {
  const { block, outerVariables, results, changedVariables, varying } = region;
  const trace = currentTrace();
  const entering = new Map(outerVariables.map((each) => [each.id, read(each)]));
  const missed = variable(bool(false), 'nearZero');

  // The results keep their ids for later statements, so each attempt takes new ones.
  const guesses = freshNames(results);
  const checks = checksFor(block, proven, entering);
  const attempt = trace.block(() => addChecked(region, checks, missed));
  addAll(renameIn(attempt, guesses));
  const holders = freshNames(results);
  for (const [id, holder] of holders)
    trace.add({ kind: 'var', variable: holder, value: guesses.get(id)! });

  when(missed, () => {
    const settled = new Set(block.map(definedId).filter((id) => !varying.has(id!)));
    const repeated = careful.filter((each) => each.kind !== 'let' || !settled.has(each.result.id));
    const defined = statementsIn(repeated).flatMap((each) => definedReference(each) ?? []);
    const names = freshNames([...outerVariables, ...defined]);
    for (const [id, value] of entering) trace.add({ kind: 'var', variable: names.get(id)!, value });
    addAll(renameIn(repeated, names));
    for (const [id, holder] of holders)
      trace.add({ kind: 'set', variable: holder, value: names.get(id)! });
    for (const changed of changedVariables)
      trace.add({ kind: 'set', variable: changed, value: read(names.get(changed.id)!) });
  });
  for (const result of results) {
    const expression = { kind: 'get', variable: holders.get(result.id)! } as const;
    trace.add({ kind: 'let', result, expression });
  }
}
