import {
  isConstant,
  memoryNamed,
  type Block,
  type Builtin,
  type Expression,
  type Kernel,
  type Statement,
  type StatementOf,
} from '../nodes.ts';
import { operandsOf } from '../walk.ts';

export interface Divergence {
  /** Ids of the values and variables that may differ between the invocations of a workgroup. */
  readonly varying: ReadonlySet<number>;
  /** The statements that some invocations of a workgroup may reach without the others. */
  readonly divergent: ReadonlySet<Statement>;
}

const SHARED_BUILTINS: readonly Builtin[] = ['count', 'workgroupIndex', 'subgroupSize'];

/** Which ways out of a block only some invocations may have taken. */
interface Departures {
  leftLoop: boolean;
  returned: boolean;
}

/** Finds where invocations part ways. It errs towards divergent, as WGSL's analysis does. */
export function divergenceOf(kernel: Kernel): Divergence {
  return dependenceOf(kernel.body, ({ expression }) => variesByItself(kernel, expression));
}

function variesByItself(kernel: Kernel, expression: Expression): boolean {
  if (expression.kind === 'builtin') return !SHARED_BUILTINS.includes(expression.builtin);
  if (expression.kind !== 'load')
    return expression.kind === 'atomic' || expression.kind === 'subgroup';
  const memory = memoryNamed(kernel, expression.memory);
  return memory.space !== 'buffer' || memory.access !== 'input';
}

/** The values and statements that depend on some definitions, through data or through control. */
export function dependenceOf(
  body: Block,
  isSource: (definition: StatementOf<'let'>) => boolean,
): Divergence {
  const varying = new Set<number>();
  const divergent = new Set<Statement>();
  const unevenLoops = new Set<Statement>();
  const readsVarying = (expression: Expression): boolean =>
    expression.kind === 'get' && varying.has(expression.variable.id);

  function visit(block: Block, startsApart: boolean): Departures {
    const departures = { leftLoop: false, returned: false };
    for (const statement of block) {
      const apart = startsApart || departures.leftLoop || departures.returned;
      const varies = operandsOf(statement).some(
        (operand) => !isConstant(operand) && varying.has(operand.id),
      );
      if (apart) divergent.add(statement);
      switch (statement.kind) {
        case 'let':
          if (varies || readsVarying(statement.expression) || isSource(statement))
            varying.add(statement.result.id);
          break;
        case 'var':
        case 'set':
          if (varies || apart) varying.add(statement.variable.id);
          break;
        case 'if':
          for (const branch of [statement.accept, statement.reject]) {
            const inner = visit(branch, apart || varies);
            departures.leftLoop ||= inner.leftLoop;
            departures.returned ||= inner.returned;
          }
          break;
        case 'for':
        case 'loop': {
          if (statement.kind === 'for' && varies) varying.add(statement.counter.id);
          const inner = visit(statement.body, apart || varies || unevenLoops.has(statement));
          if (inner.leftLoop || inner.returned) unevenLoops.add(statement);
          departures.returned ||= inner.returned;
          break;
        }
        case 'break':
        case 'continue':
          departures.leftLoop ||= apart;
          break;
        case 'return':
          departures.returned ||= apart;
          break;
        default:
      }
    }
    return departures;
  }

  // A loop carries what its end finds back to its start.
  for (let known = -1; known !== varying.size + unevenLoops.size;) {
    known = varying.size + unevenLoops.size;
    visit(body, false);
  }
  return { varying, divergent };
}
