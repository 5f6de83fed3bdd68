import type { Ids } from '../ids.ts';
import { isConstant, type Block, type Operand, type Reference, type Statement } from '../nodes.ts';
import { mapOperands, redefined } from '../walk.ts';
import { constantResult } from './fold.ts';

/**
 * Sees each statement, with its own operands renamed, before it is copied. It answers whether it has
 * appended what takes the statement's place, or has told the copier what replaces its value.
 */
export type CopyRule = (statement: Statement, into: Statement[], copier: Copier) => boolean;

/** Copies statements under fresh ids and labels, and folds the constants that this brings together. */
export class Copier {
  readonly #ids: Ids;
  readonly #rule: CopyRule | undefined;
  readonly #values = new Map<number, Operand>();
  readonly #labels = new Map<number, number>();

  constructor(ids: Ids, rule?: CopyRule) {
    this.#ids = ids;
    this.#rule = rule;
  }

  /** What stands for an operand of the source in the copy. */
  readonly renamed = (operand: Operand): Operand =>
    isConstant(operand) ? operand : (this.#values.get(operand.id) ?? operand);

  replace({ id }: Reference, value: Operand): void {
    this.#values.set(id, value);
  }

  copy(block: Block, into: Statement[] = []): Statement[] {
    for (const original of block) {
      const statement = mapOperands(original, this.renamed);
      if (!this.#rule?.(statement, into, this)) this.#add(statement, into);
    }
    return into;
  }

  #declare(reference: Reference): Reference {
    const fresh = this.#ids.fresh(reference.type);
    this.replace(reference, fresh);
    return fresh;
  }

  #add(statement: Statement, into: Statement[]): void {
    switch (statement.kind) {
      case 'let': {
        let { expression } = statement;
        const constant =
          expression.kind === 'op' && constantResult(expression, statement.result.type);
        if (constant) return this.replace(statement.result, constant);
        if (expression.kind === 'get')
          expression = { kind: 'get', variable: this.renamed(expression.variable) as Reference };
        into.push(redefined(statement, this.#declare(statement.result), expression));
        break;
      }
      case 'var':
        into.push({ ...statement, variable: this.#declare(statement.variable) });
        break;
      case 'set':
        into.push({ ...statement, variable: this.renamed(statement.variable) as Reference });
        break;
      case 'if': {
        const { condition, accept, reject } = statement;
        if (isConstant(condition)) this.copy(condition.bits[0] ? accept : reject, into);
        else into.push({ ...statement, accept: this.copy(accept), reject: this.copy(reject) });
        break;
      }
      case 'for': {
        const counter = this.#declare(statement.counter);
        into.push({ ...statement, counter, body: this.copy(statement.body) });
        break;
      }
      case 'loop':
        into.push({ ...statement, body: this.copy(statement.body) });
        break;
      case 'block': {
        const label = this.#ids.next();
        this.#labels.set(statement.label, label);
        into.push({ kind: 'block', label, body: this.copy(statement.body) });
        break;
      }
      case 'leave':
        into.push({ kind: 'leave', label: this.#labels.get(statement.label) ?? statement.label });
        break;
      default:
        into.push(statement);
    }
  }
}

export function copyOf(block: Block, ids: Ids): Block {
  return new Copier(ids).copy(block);
}
