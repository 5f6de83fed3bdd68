/** Thread coarsening in full: one task runs a whole range of a kernel's invocations, in loops. */
import { holdsMeeting } from '../analysis/phases.ts';
import { variesInWorkgroup } from '../analysis/uniformity.ts';
import { u32 } from '../builder/constructors.ts';
import { variable } from '../builder/control.ts';
import { currentTrace } from '../builder/trace.ts';
import { define, Value } from '../builder/value.ts';
import { Ids, wordConstant } from '../ids.ts';
import type {
  Access,
  Block,
  Builtin,
  Expression,
  Kernel,
  Memory,
  Operand,
  Reference,
  Statement,
  StatementOf,
  Uniform,
} from '../nodes.ts';
import { mapBlocks } from '../walk.ts';
import { splitAtBarriers } from './barrier-fission.ts';
import { inBlock } from './label-jumps.ts';
import { expandOwnSlots, relocating } from './own-slots.ts';
import { rewriteInto, traceBeside } from './rewrite.ts';

type Builtins = Partial<Record<Builtin, Expression>>;

const same = (operand: Operand): Expression => ({ kind: 'op', op: 'bitcast', args: [operand] });

function parallelLoop(counter: Reference, size: number, body: Block): StatementOf<'for'> {
  const [from, to] = [wordConstant(0), wordConstant(size)];
  return { kind: 'for', counter, from, to, step: 1, schedule: 'parallel', body };
}

/**
 * Each phase becomes a loop over the workgroup's invocations. Their copies of a local array are
 * interleaved in a workgroup array, so that neighbouring invocations reach neighbouring elements.
 */
function loopOverPhases(kernel: Kernel, size: number): Kernel {
  const split = splitAtBarriers(kernel, variesInWorkgroup(kernel), {
    phase(body) {
      currentTrace().add(parallelLoop(currentTrace().reference('u32'), size, body));
    },
    vote(memory) {
      const trace = currentTrace();
      const [votes, counter] = [variable(u32(0)), trace.reference('u32')];
      const load = { kind: 'load', memory, index: counter, offset: 0, inBounds: true } as const;
      const body = trace.block(() => votes.set(votes.or(define('u32', load))));
      trace.add({ ...parallelLoop(counter, size, body), schedule: undefined });
      return votes.ne(0);
    },
  });
  const locals = new Map(
    split.memories.flatMap((memory) => (memory.space === 'local' ? [[memory.name, memory]] : [])),
  );
  const rule = relocating((access, lanes): Access[] | undefined => {
    const array = locals.get(access.memory);
    // The votes are counted across all the copies already.
    if (!array || access.inBounds) return undefined;
    const { name, stride, length } = array;
    const position = new Value<'u32'>(access.index).min(length);
    const place = (word: number): Access => {
      const element = position.add(Math.floor(word / stride)).mul(size);
      const index = define('u32', { kind: 'builtin', builtin: 'localIndex' }).add(element);
      return { memory: name, index: index.operand(), offset: word % stride };
    };
    return access.offset + lanes <= stride
      ? [place(access.offset)]
      : Array.from({ length: lanes }, (_, lane) => place(access.offset + lane));
  });
  const trace = traceBeside(split.name, split.body);
  return {
    ...split,
    memories: split.memories.map((memory) =>
      memory.space === 'local'
        ? { ...memory, space: 'workgroup', length: memory.length * size }
        : memory,
    ),
    body: trace.block(() => rewriteInto(trace, split.body, rule)),
  };
}

/** Two more uniforms, under names that the kernel does not use. */
function rangeUniforms({ uniforms, memories }: Kernel): Uniform[] {
  return ['first', 'end'].map((name) => {
    while ([...uniforms, ...memories].some((each) => each.name === name)) name += '_';
    return { name, type: 'u32' };
  });
}

/**
 * Gives a task that runs a range of units: workgroups, or invocations if the kernel has none. The
 * range's first unit and its end are two more uniforms, after the kernel's own. Only `count` is left
 * of the builtins, and no slot, barrier or `return`. Subgroups must be lowered already.
 */
export function loopOverInvocations(source: Kernel): Kernel {
  const size = source.workgroupSize ?? 1;
  const hasPhases = source.body.some(holdsMeeting);
  const expanded = expandOwnSlots(source);
  const kernel = hasPhases ? loopOverPhases(expanded, size) : expanded;
  const ids = Ids.beside(kernel.body);
  // What fission spills is written before it is read, so only the kernel's own arrays are cleared.
  const clear = (space: Memory['space']): Statement[] =>
    kernel.memories.flatMap(({ name, space: own }) =>
      own === space && expanded.memories.some((each) => each.name === name)
        ? { kind: 'clear', memory: name }
        : [],
    );

  const unit = ids.fresh('u32');
  const round = clear('workgroup');
  const start = size > 1 ? ids.compute(round, 'mul', unit, wordConstant(size)) : unit;

  /** A body as one round of a loop, which its `return` ends. */
  function asRound(body: Block, builtins: Builtins): Block {
    let label: number | undefined;
    const convert = (statement: Statement): Statement => {
      if (statement.kind === 'return') return { kind: 'leave', label: (label ??= ids.next()) };
      if (statement.kind === 'let') {
        const { expression } = statement;
        const given = expression.kind === 'builtin' && builtins[expression.builtin];
        return given ? { ...statement, expression: given } : statement;
      }
      if (statement.kind !== 'for' || statement.schedule !== 'parallel')
        return mapBlocks(statement, (nested) => nested.map(convert));
      const { counter } = statement;
      const index: Expression = { kind: 'op', op: 'add', args: [start, counter] };
      const inner = asRound(statement.body, { ...builtins, index, localIndex: same(counter) });
      return { ...statement, body: [...clear('local'), ...inner] };
    };
    const converted = body.map(convert);
    return label === undefined ? converted : inBlock(label, converted);
  }

  const workgroupIndex = same(unit);
  if (hasPhases || size > 1) {
    const body = hasPhases ? kernel.body : [parallelLoop(ids.fresh('u32'), size, kernel.body)];
    round.push(...asRound(body, { workgroupIndex }));
  } else {
    const builtins = { workgroupIndex, index: workgroupIndex, localIndex: same(wordConstant(0)) };
    round.push(...clear('local'), ...asRound(kernel.body, builtins));
  }

  const range = rangeUniforms(kernel);
  const body: Statement[] = [];
  const [from, to] = range.map(({ name }) =>
    ids.define(body, 'u32', { kind: 'uniform', uniform: name }),
  );
  const schedule = source.workgroupSize === undefined ? 'parallel' : undefined;
  body.push({ kind: 'for', counter: unit, from, to, step: 1, schedule, body: round });
  return { ...kernel, uniforms: [...kernel.uniforms, ...range], workgroupSize: 1, body };
}
