import { KernelError } from '../errors.ts';
import {
  isConstant,
  type Access,
  type Block,
  type Expression,
  type Kernel,
  type Memory,
  type Operand,
  type Reference,
  type Routine,
  type Statement,
} from '../nodes.ts';
import { OPS, resultType } from '../ops.ts';
import { isType, lanesOf, scalarOf, vectorOf, wordsOf, type Type } from '../types.ts';
import { hasEffect, operandsOf, routinesIn } from '../walk.ts';
import { declarationProblem, isCount } from './declarations.ts';

type Reject = (problem: string, at?: string) => never;

/** All of `validate` but whether a kernel's barriers are reached. */
export function validateForm(kernel: Kernel, locate?: () => string | undefined): void {
  const reject: Reject = (problem, at) => {
    throw new KernelError(kernel.name, problem, at ?? locate?.());
  };
  const problem = declarationProblem(kernel);
  if (problem) reject(problem);
  new BodyChecker(kernel, undefined, reject).block(kernel.body, false);
  for (const routine of routinesIn(kernel.body)) {
    const rejectIn: Reject = (inner, at) => reject(`in function "${routine.name}": ${inner}`, at);
    if (routine.body.at(-1)?.kind !== 'return') rejectIn('it must end by returning a value');
    new BodyChecker(kernel, routine, rejectIn).block(routine.body, false);
  }
}

class BodyChecker {
  readonly #kernel: Kernel;
  readonly #routine: Routine | undefined;
  readonly #reject: Reject;
  readonly #visible = new Map<number, { type: Type; isVariable: boolean }>();
  readonly #defined = new Set<number>();
  #at: string | undefined;

  constructor(kernel: Kernel, routine: Routine | undefined, reject: Reject) {
    this.#kernel = kernel;
    this.#routine = routine;
    this.#reject = reject;
    for (const parameter of routine?.parameters ?? []) this.#define(parameter, false);
  }

  block(block: Block, inLoop: boolean, counter?: Reference): void {
    const outer = this.#visible.size;
    if (counter) this.#define(counter, false);
    for (const statement of block) {
      this.#at = statement.at;
      for (const operand of operandsOf(statement)) this.#operand(operand);
      const marked = statement.kind === 'let' ? statement.expression : statement;
      this.#require(
        !('inBounds' in marked || 'isGuard' in marked || 'schedule' in marked),
        'only the optimiser may mark a statement',
      );
      this.#statement(statement, inLoop);
    }
    if (this.#visible.size === outer) return;
    for (const id of [...this.#visible.keys()].slice(outer)) this.#visible.delete(id);
  }

  #require(condition: unknown, problem: string): asserts condition {
    if (!condition) this.#reject(problem, this.#at);
  }

  #expect(actual: Type | undefined, wanted: Type | undefined, what: string): void {
    this.#require(
      actual === wanted,
      `${what} must be ${wanted ?? 'absent'}, not ${actual ?? 'absent'}`,
    );
  }

  #define({ id, type }: Reference, isVariable: boolean): void {
    this.#require(isType(type), `${type} is not a type`);
    this.#require(Number.isInteger(id) && id >= 0 && !this.#defined.has(id), `id ${id} is not new`);
    this.#defined.add(id);
    this.#visible.set(id, { type, isVariable });
  }

  #operand(operand: Operand, isVariable = false): void {
    if (isConstant(operand)) {
      const { type, bits } = operand;
      const highest = isType(type) && scalarOf(type) === 'bool' ? 1 : 0xffffffff;
      const fits = bits.every((word) => word === word >>> 0 && word <= highest);
      this.#require(
        isType(type) && bits.length === wordsOf(type) && fits,
        `a ${type} constant is malformed`,
      );
      return;
    }
    const known = this.#visible.get(operand.id);
    const what = `${isVariable ? 'variable' : 'value'} ${operand.id}`;
    this.#require(known?.isVariable === isVariable, `${what} is not in scope here`);
    this.#expect(operand.type, known.type, what);
  }

  #memory(name: string): Memory {
    this.#require(!this.#routine, `a function cannot use "${name}"`);
    const memory = this.#kernel.memories.find((candidate) => candidate.name === name);
    this.#require(memory, `no buffer or array is called "${name}"`);
    return memory;
  }

  #access(
    { memory: name, index, offset }: Access,
    type: Type,
    use: 'read' | 'written' | 'atomic',
  ): void {
    const memory = this.#memory(name);
    const access = memory.space === 'buffer' ? memory.access : 'storage';
    const isOpen = use === 'read' && 'op' in memory && memory.op === 'store';
    const refused =
      access === 'collective' ? !isOpen : access === (use === 'read' ? 'output' : 'input');
    this.#require(!refused, `the ${access} "${name}" cannot be ${use}`);
    if (use === 'atomic')
      this.#require(access === 'storage' && memory.space !== 'local', `"${name}" is not atomic`);
    else this.#require(!memory.atomic, `"${name}" is atomic`);
    this.#require(scalarOf(type) !== 'bool', `"${name}" cannot hold ${type}`);
    this.#require(
      offset === 0 || (isCount(offset) && offset < memory.stride),
      `offset ${offset} lies outside an element of "${name}"`,
    );
    this.#expect(index.type, 'u32', 'an index');
  }

  #requireWorkgroup(what: string): void {
    this.#require(!this.#routine, `a function cannot use ${what}`);
    this.#require(this.#kernel.workgroupSize, `${what} needs the kernel to have a workgroupSize`);
  }

  #statement(statement: Statement, inLoop: boolean): void {
    switch (statement.kind) {
      case 'let': {
        const { result, expression } = statement;
        this.#define(result, false);
        this.#require(!this.#routine || !hasEffect(expression), 'a function must be pure');
        return this.#expect(result.type, this.#typeOf(expression, result.type), 'the result');
      }
      case 'var':
        this.#define(statement.variable, true);
        return this.#expect(statement.value.type, statement.variable.type, 'the first value');
      case 'set':
        this.#operand(statement.variable, true);
        return this.#expect(statement.value.type, statement.variable.type, 'the new value');
      case 'store':
        return this.#access(statement, statement.value.type, 'written');
      case 'emit': {
        const memory = this.#memory(statement.memory);
        this.#require('emits' in memory, `"${memory.name}" is not a collective`);
        this.#expect(statement.index.type, 'u32', 'an index');
        return this.#expect(statement.value.type, memory.type, 'the emitted value');
      }
      case 'if':
        this.#expect(statement.condition.type, 'bool', 'a condition');
        this.block(statement.accept, inLoop);
        return this.block(statement.reject, inLoop);
      case 'loop':
        this.#require(
          leaves(statement.body, false),
          'this loop has no break or exit, so it never ends',
        );
        return this.block(statement.body, true);
      case 'for':
        for (const { type } of [statement.counter, statement.from, statement.to]) {
          this.#expect(type, 'u32', 'a loop bound');
        }
        this.#require(
          isCount(statement.step),
          `a step must be a positive integer, not ${statement.step}`,
        );
        return this.block(statement.body, true, statement.counter);
      case 'break':
      case 'continue':
        return this.#require(inLoop, `${statement.kind} is outside any loop`);
      case 'return':
        return this.#expect(statement.value?.type, this.#routine?.result, 'the returned value');
      case 'barrier':
        return this.#requireWorkgroup('a barrier');
      case 'block':
      case 'leave':
      case 'clear':
        return this.#require(false, `only the optimiser may write a ${statement.kind}`);
      default:
        return this.#require(
          false,
          `unknown statement ${JSON.stringify(statement satisfies never)}`,
        );
    }
  }

  #typeOf(expression: Expression, declared: Type): Type {
    const args = 'args' in expression ? expression.args.map(({ type }) => type) : [];
    const takes = (what: string, wanted: readonly Type[]): void =>
      this.#require(
        String(args) === String(wanted),
        `${what} takes (${wanted.join(', ')}), not (${args.join(', ')})`,
      );
    switch (expression.kind) {
      case 'op': {
        const type =
          Object.hasOwn(OPS, expression.op) && resultType(expression.op, args, scalarOf(declared));
        this.#require(type, `${expression.op} does not take (${args.join(', ')})`);
        return type;
      }
      case 'shuffle': {
        const scalar = scalarOf(declared);
        const available = args.reduce((total, type) => total + lanesOf(type), 0);
        const exists = (lane: number): boolean => lane === lane >>> 0 && lane < available;
        this.#require(
          args.every((type) => scalarOf(type) === scalar),
          'a shuffle mixes scalar types',
        );
        this.#require(expression.lanes.every(exists), 'a shuffle picks a lane that is not there');
        return vectorOf(scalar, expression.lanes.length);
      }
      case 'call':
        takes(
          expression.routine.name,
          expression.routine.parameters.map(({ type }) => type),
        );
        return expression.routine.result;
      case 'builtin':
        this.#require(!this.#routine, `a function cannot use ${expression.builtin}`);
        if (expression.builtin !== 'index' && expression.builtin !== 'count')
          this.#requireWorkgroup(expression.builtin);
        return 'u32';
      case 'uniform': {
        const uniform = this.#kernel.uniforms.find(({ name }) => name === expression.uniform);
        this.#require(
          uniform && !this.#routine,
          `no uniform called "${expression.uniform}" is in scope`,
        );
        return uniform.type;
      }
      case 'length':
        this.#require(
          this.#memory(expression.memory).space === 'buffer',
          'only a buffer has a length at run time',
        );
        return 'u32';
      case 'get':
        this.#operand(expression.variable, true);
        return expression.variable.type;
      case 'load':
        this.#access(expression, declared, 'read');
        return declared;
      case 'atomic': {
        const memory = this.#memory(expression.memory);
        const type = memory.atomic ? memory.type : /^[iu]..$/.test(declared) ? declared : 'u32';
        const arity = expression.op === 'load' ? 0 : expression.op === 'compareExchange' ? 2 : 1;
        this.#access(expression, type, 'atomic');
        takes(`atomic ${expression.op}`, Array<Type>(arity).fill(type));
        return type;
      }
      case 'subgroup':
        this.#requireWorkgroup('a subgroup operation');
        this.#require(
          ['i32', 'u32'].includes(scalarOf(declared)),
          'subgroup operations take i32 or u32',
        );
        if (expression.op === 'ballot') {
          takes('subgroup ballot', ['bool']);
          return 'u32';
        }
        takes(
          `subgroup ${expression.op}`,
          expression.op === 'shuffle' ? [declared, 'u32'] : [declared],
        );
        return declared;
      case 'vote':
        this.#requireWorkgroup('a vote');
        takes('a vote', ['bool']);
        return 'bool';
      default:
        return this.#reject(
          `unknown expression ${JSON.stringify(expression satisfies never)}`,
          this.#at,
        );
    }
  }
}

/** Whether a loop's body holds a way out of it. */
function leaves(block: Block, nested: boolean): boolean {
  return block.some((statement) => {
    if (statement.kind === 'if')
      return leaves(statement.accept, nested) || leaves(statement.reject, nested);
    if ('body' in statement) return leaves(statement.body, true);
    return statement.kind === 'return' || (statement.kind === 'break' && !nested);
  });
}
