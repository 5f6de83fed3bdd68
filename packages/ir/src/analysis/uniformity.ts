/**
 * Finds where invocations that run together part ways: those of a workgroup, or the lanes of a
 * vectorised loop. It errs towards divergent, as WGSL's analysis does.
 */
import {
  memoryNamed,
  type Block,
  type Builtin,
  type Expression,
  type Kernel,
  type Reference,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { referencesOf } from '../walk.ts';

export interface Uniformity {
  /** Ids of the values and variables that may differ between invocations that reach them together. */
  readonly varying: ReadonlySet<number>;
  /** The statements that some invocations may reach without the others. */
  readonly divergent: ReadonlySet<Statement>;
  /** The assignments that some invocations may make without others for which the variable exists. */
  readonly masked: ReadonlySet<Statement>;
  /** The labels of the blocks that some invocations may leave before the others. */
  readonly uneven: ReadonlySet<number>;
}

/** Whether a value differs between invocations even where its operands do not. */
export type Source = (definition: StatementOf<'let'>) => boolean;

const SHARED_BUILTINS: readonly Builtin[] = ['count', 'workgroupIndex', 'subgroupSize'];

/** Across the invocations of a workgroup. */
export function uniformityOf(kernel: Kernel): Uniformity {
  return dependenceOf(kernel.body, variesInWorkgroup(kernel));
}

export function variesInWorkgroup(kernel: Kernel): Source {
  return ({ expression }) => variesByItself(kernel, expression);
}

function variesByItself(kernel: Kernel, expression: Expression): boolean {
  if (expression.kind === 'builtin') return !SHARED_BUILTINS.includes(expression.builtin);
  if (expression.kind !== 'load')
    return expression.kind === 'atomic' || expression.kind === 'subgroup';
  const memory = memoryNamed(kernel, expression.memory);
  return memory.space !== 'buffer' || memory.access !== 'input';
}

/**
 * The enclosing constructs at whose ends some invocations wait, by depth, the outermost first. The
 * body itself has depth 0.
 */
type Waiting = readonly number[];

const joined = (a: Waiting, b: Waiting): Waiting =>
  b.every((depth) => a.includes(depth)) ? a : [...new Set([...a, ...b])].sort((x, y) => x - y);

const outside = (waiting: Waiting, depth: number): Waiting =>
  waiting.at(-1) === depth ? waiting.slice(0, -1) : waiting;

export interface DependenceOptions {
  /** The ids of values from outside the body that vary. */
  readonly given?: readonly number[];
  /**
   * Counts a variable as uniform if all who declared it assign it together, although others may be
   * waiting elsewhere. That holds only if those who wait keep up with it, or never read it.
   */
  readonly byScope?: boolean;
}

/** The values and statements that depend on some definitions, through data or through control. */
export function dependenceOf(
  body: Block,
  isSource: Source,
  { given = [], byScope = false }: DependenceOptions = {},
): Uniformity {
  const varying = new Set(given);
  const [divergent, masked] = [new Set<Statement>(), new Set<Statement>()];
  const uneven = new Set<number>();
  /** Of the blocks, and of the constructs in which variables are declared. */
  const depths = new Map<number, number>();
  /** Who may be waiting when a loop starts another round. */
  const carried = new Map<Statement, Waiting>();
  const isVarying = ({ id }: Reference): boolean => varying.has(id);
  let isStable = false;

  function assign(statement: StatementOf<'var' | 'set'>, waiting: Waiting, varies: boolean): void {
    const { id } = statement.variable;
    const isMasked = (waiting.at(-1) ?? -1) > (depths.get(id) ?? -1);
    if (isMasked) masked.add(statement);
    if (varying.has(id) || !(varies || isMasked)) return;
    varying.add(id);
    // A loop carries what its end finds back to its start.
    if (statement.kind === 'set') isStable = false;
  }

  function visit(block: Block, entering: Waiting, depth: number, loopDepth: number): Waiting {
    let waiting = entering;
    const inner = depth + 1;
    const jumpTo = (target: number): void => {
      if (waiting.at(-1)! > target) waiting = joined(waiting, [target]);
    };
    for (const statement of block) {
      const varies = referencesOf(statement).some(isVarying);
      if (waiting.length > 0) divergent.add(statement);
      switch (statement.kind) {
        case 'let':
          if (statement.expression.kind === 'vote') break;
          if (varies || isSource(statement)) varying.add(statement.result.id);
          break;
        case 'var':
          if (byScope) depths.set(statement.variable.id, depth);
          assign(statement, waiting, varies);
          break;
        case 'set':
          assign(statement, waiting, varies);
          break;
        case 'if': {
          const start = varies && !statement.isGuard ? [...waiting, inner] : waiting;
          const accepted = visit(statement.accept, start, inner, loopDepth);
          const rejected = visit(statement.reject, start, inner, loopDepth);
          waiting = outside(joined(accepted, rejected), inner);
          break;
        }
        case 'for':
        case 'loop': {
          if (statement.kind === 'for' && varies) {
            const startsAlike = !('id' in statement.from && isVarying(statement.from));
            if (!(byScope && startsAlike)) varying.add(statement.counter.id);
          }
          const start = joined(
            varies ? [...waiting, inner] : waiting,
            carried.get(statement) ?? [],
          );
          const end = visit(statement.body, start, inner, inner);
          if (end.length > start.length) isStable = false;
          carried.set(statement, end);
          waiting = outside(end, inner);
          break;
        }
        case 'block': {
          depths.set(statement.label, inner);
          const end = visit(statement.body, waiting, inner, loopDepth);
          if (end.at(-1) === inner) uneven.add(statement.label);
          waiting = outside(end, inner);
          break;
        }
        case 'leave':
          jumpTo(depths.get(statement.label) ?? 0);
          break;
        case 'break':
        case 'continue':
          jumpTo(loopDepth);
          break;
        case 'return':
          jumpTo(0);
          break;
        default:
      }
    }
    return waiting;
  }

  while (!isStable) {
    isStable = true;
    visit(body, [], 0, 0);
  }
  return { varying, divergent, masked, uneven };
}
