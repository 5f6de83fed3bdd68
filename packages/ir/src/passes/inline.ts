import { Ids, zeroConstant } from '../ids.ts';
import type { Block, Kernel, Operand, Routine, Statement } from '../nodes.ts';
import { routinesIn, statementsIn } from '../walk.ts';
import { Copier, type CopyRule } from './copy.ts';
import { inBlock } from './label-jumps.ts';

interface Outline {
  readonly statements: number;
  readonly calls: readonly Routine[];
  readonly returns: number;
}

function outlineOf(body: Block): Outline {
  const all = statementsIn(body);
  const calls: Routine[] = [];
  let returns = 0;
  for (const statement of all) {
    if (statement.kind === 'return') returns++;
    if (statement.kind === 'let' && statement.expression.kind === 'call')
      calls.push(statement.expression.routine);
  }
  return { statements: all.length, calls, returns };
}

/** All routines if the kernel stays small enough, or else the shortest ones. Callees come first. */
function chooseRoutines(
  kernel: Outline,
  routines: ReadonlyMap<Routine, Outline>,
  mostStatements: number,
): ReadonlyMap<Routine, number> {
  for (let longest = mostStatements; ; longest >>= 1) {
    const sizes = new Map<Routine, number>();
    const sizeOf = ({ statements, calls }: Outline): number =>
      calls.reduce((total, routine) => total + (sizes.get(routine) ?? 1) - 1, statements);
    for (const [routine, outline] of routines) {
      const size = sizeOf(outline);
      if (size <= longest) sizes.set(routine, size);
    }
    if (sizes.size === 0 || sizeOf(kernel) <= mostStatements) return sizes;
  }
}

/**
 * Replaces calls by the routines' bodies, until the kernel would pass `mostStatements`. A routine
 * that returns early becomes a labelled block. It runs after `lower`, which reads routines' marks.
 */
export function inlineCalls(kernel: Kernel, mostStatements: number): Kernel {
  const outline = outlineOf(kernel.body);
  if (outline.calls.length === 0) return kernel;
  const outlines = new Map(routinesIn(kernel.body).map((each) => [each, outlineOf(each.body)]));
  const chosen = chooseRoutines(outline, outlines, mostStatements);
  const kept = new Map<Routine, Routine>();
  const ids = new Ids();

  const inlineCall: CopyRule = (statement, into, copier) => {
    if (statement.kind !== 'let' || statement.expression.kind !== 'call') return false;
    const { routine, args } = statement.expression;
    const value = chosen.has(routine)
      ? expand(routine, args, into)
      : ids.define(into, routine.result, { kind: 'call', routine: keep(routine), args });
    copier.replace(statement.result, value);
    return true;
  };

  function copierFor({ parameters }: Routine, args: readonly Operand[], rule: CopyRule): Copier {
    const copier = new Copier(ids, rule);
    parameters.forEach((parameter, position) => copier.replace(parameter, args[position]));
    return copier;
  }

  function keep(routine: Routine): Routine {
    if (!kept.has(routine)) {
      const parameters = routine.parameters.map((each) => ({ ...each, id: ids.next() }));
      const body = copierFor(routine, parameters, inlineCall).copy(routine.body);
      kept.set(routine, { ...routine, parameters, body });
    }
    return kept.get(routine)!;
  }

  function expand(routine: Routine, args: readonly Operand[], into: Statement[]): Operand {
    const last = routine.body.at(-1)!;
    if (last.kind === 'return' && outlines.get(routine)!.returns === 1) {
      const copier = copierFor(routine, args, inlineCall);
      copier.copy(routine.body.slice(0, -1), into);
      return copier.renamed(last.value!);
    }
    const [label, variable] = [ids.next(), ids.fresh(routine.result)];
    const body = copierFor(routine, args, (statement, inner, copier) => {
      if (statement.kind !== 'return') return inlineCall(statement, inner, copier);
      inner.push({ kind: 'set', variable, value: statement.value! }, { kind: 'leave', label });
      return true;
    }).copy(routine.body);
    into.push({ kind: 'var', variable, value: zeroConstant(routine.result) });
    into.push(...inBlock(label, body));
    return ids.define(into, routine.result, { kind: 'get', variable });
  }

  return { ...kernel, body: new Copier(ids, inlineCall).copy(kernel.body) };
}
