import {
  isConstant,
  KernelError,
  lanesOf,
  mapOperands,
  routinesIn,
  statementsIn,
  type Block,
  type Builtin,
  type ExpressionOf,
  type Kernel,
  type Operand,
  type Reference,
  type Routine,
  type Statement,
  type StatementOf,
} from '@isobit/ir';
import { COUNT_WORD, lengthWord, uniformWord } from './arguments.ts';
import { inRegion, type Formula, type Ids, type Step, type Steps } from './steps.ts';

/** V8 does not inline WebAssembly, so we do, until a kernel would pass this many statements. */
const MOST_INLINED = 6000;

export interface Surroundings {
  readonly kernel: Kernel;
  readonly ids: Ids;
  readonly inlined: ReadonlySet<Routine>;
  readonly builtins?: Partial<Record<Builtin, Operand>>;
  /** The statements that only part of a workgroup may reach. */
  readonly divergent?: ReadonlySet<Statement>;
  /** The member whose copy of the local arrays is meant. */
  readonly copy?: Operand;
}

interface Scope {
  readonly values: Map<number, Operand>;
  readonly return: object;
  readonly result?: Reference;
  readonly break?: object;
  readonly continue?: object;
}

/** All of a kernel's routines if it stays small enough, or else the shortest ones. */
export function routinesToInline(kernel: Kernel): Set<Routine> {
  const routines = routinesIn(kernel.body);
  for (let longest = MOST_INLINED; ; longest >>= 1) {
    const sizes = new Map<Routine, number>();
    const sizeOf = (body: Block): number =>
      statementsIn(body).reduce((total, statement) => {
        const isCall = statement.kind === 'let' && statement.expression.kind === 'call';
        return total + ((isCall && sizes.get(statement.expression.routine)) || 1);
      }, 0);
    for (const routine of routines) {
      const size = sizeOf(routine.body);
      if (size <= longest) sizes.set(routine, size);
    }
    if (sizes.size === 0 || sizeOf(kernel.body) <= MOST_INLINED) return new Set(sizes.keys());
  }
}

/** Turns statements into steps, with fresh ids and with routines inlined. */
export class Flattener {
  readonly #surroundings: Surroundings;

  constructor(surroundings: Surroundings) {
    this.#surroundings = surroundings;
  }

  /** The kernel's body, in which a `return` leaves `label`. */
  kernel(label: object): Steps {
    return this.#block(this.#surroundings.kernel.body, { values: new Map(), return: label });
  }

  /** Appends a routine's body to `steps`, and gives its result. */
  routine(routine: Routine, args: readonly Operand[], steps: Step[]): Operand {
    const { ids } = this.#surroundings;
    const values = new Map(routine.parameters.map(({ id }, position) => [id, args[position]]));
    const returns = statementsIn(routine.body).filter((statement) => statement.kind === 'return');
    if (returns.length === 1) {
      this.#block(routine.body.slice(0, -1), { values, return: {} }, steps);
      return renamed(returns[0].value!, values);
    }
    const scope = { values, return: {}, result: ids.fresh(routine.result) };
    const zero = { type: routine.result, bits: Array<number>(lanesOf(routine.result)).fill(0) };
    steps.push({ kind: 'var', variable: scope.result, value: zero });
    steps.push(...inRegion(scope.return, this.#block(routine.body, scope)));
    return ids.define(steps, routine.result, { kind: 'get', variable: scope.result });
  }

  #block(block: Block, scope: Scope, steps: Step[] = []): Steps {
    for (const statement of block) this.#statement(statement, scope, steps);
    return steps;
  }

  #statement(original: Statement, scope: Scope, steps: Step[]): void {
    const statement = mapOperands(original, (operand) => renamed(operand, scope.values));
    switch (statement.kind) {
      case 'let':
        scope.values.set(statement.result.id, this.#value(statement, scope, steps));
        return;
      case 'var':
        steps.push({ ...statement, variable: this.#declare(statement.variable, scope) });
        return;
      case 'set':
        steps.push({
          ...statement,
          variable: renamed(statement.variable, scope.values) as Reference,
        });
        return;
      case 'store':
        steps.push({ ...statement, copy: this.#copyOf(statement.memory) });
        return;
      case 'if': {
        const [accept, reject] = [statement.accept, statement.reject].map((inner) =>
          this.#block(inner, scope),
        );
        steps.push({ ...statement, accept, reject });
        return;
      }
      case 'for':
      case 'loop':
        steps.push(...this.#loop(statement, scope));
        return;
      case 'barrier':
        steps.push(statement);
        return;
      case 'emit':
      case 'block':
      case 'leave':
      case 'clear':
        return this.#refuse(statement.kind, statement);
      default:
        if (statement.kind === 'return' && scope.result) {
          steps.push({ kind: 'set', variable: scope.result, value: statement.value! });
        }
        steps.push({
          kind: 'leave',
          label: scope[statement.kind]!,
          together: !this.#surroundings.divergent?.has(original),
        });
    }
  }

  #loop(loop: StatementOf<'for' | 'loop'>, outer: Scope): Steps {
    const scope = { ...outer, break: {}, continue: {} };
    const head =
      loop.kind === 'for' ? { ...loop, counter: this.#declare(loop.counter, scope) } : loop;
    const body = inRegion(scope.continue, this.#block(loop.body, scope));
    return inRegion(scope.break, [{ ...head, body }]);
  }

  #value(statement: StatementOf<'let'>, scope: Scope, steps: Step[]): Operand {
    const { kernel, ids, inlined, builtins } = this.#surroundings;
    const { result, expression } = statement;
    const define = (formula: Formula): Operand => ids.define(steps, result.type, formula);
    switch (expression.kind) {
      case 'builtin':
        if (expression.builtin === 'count') return define({ kind: 'argument', word: COUNT_WORD });
        return builtins?.[expression.builtin] ?? this.#refuse(expression.builtin, statement);
      case 'uniform':
        return define({ kind: 'argument', word: uniformWord(kernel, expression.uniform) });
      case 'length':
        return define({ kind: 'argument', word: lengthWord(kernel, expression.memory) });
      case 'get':
        return define({
          kind: 'get',
          variable: renamed(expression.variable, scope.values) as Reference,
        });
      case 'load':
        return define({ ...expression, copy: this.#copyOf(expression.memory) });
      case 'call':
        if (!inlined.has(expression.routine)) return define(expression);
        return this.routine(expression.routine, expression.args, steps);
      case 'vote':
      case 'subgroup':
        return this.#refuse('a subgroup operation', statement);
      default:
        return isIdentity(expression) ? expression.args[0] : define(expression);
    }
  }

  #declare({ id, type }: Reference, scope: Scope): Reference {
    const reference = this.#surroundings.ids.fresh(type);
    scope.values.set(id, reference);
    return reference;
  }

  #copyOf(name: string): Operand | undefined {
    const { kernel, copy } = this.#surroundings;
    const isLocal = kernel.memories.some(
      (memory) => memory.name === name && memory.space === 'local',
    );
    return isLocal ? copy : undefined;
  }

  #refuse(what: string, { at }: Statement): never {
    throw new KernelError(this.#surroundings.kernel.name, `the CPU cannot run ${what}`, at);
  }
}

function renamed(operand: Operand, values: ReadonlyMap<number, Operand>): Operand {
  return isConstant(operand) ? operand : values.get(operand.id)!;
}

function isIdentity(expression: ExpressionOf<'op' | 'shuffle' | 'atomic'>): boolean {
  return expression.kind === 'op' && expression.op === 'opaque';
}
