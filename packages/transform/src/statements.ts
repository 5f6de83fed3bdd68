/**
 * Rewrites functions and their statements. Each branch and loop body becomes a closure, which
 * returns true when a jump has ended it, so that what follows the jump is not run.
 */
import type {
  ForStatement,
  ForXStatement,
  Function as FunctionNode,
  Node,
  Statement,
  SwitchStatement,
  TryStatement,
  VariableDeclaration,
} from '@babel/types';
import { isCell, type Binding } from './bindings.ts';
import { countedLoop } from './counted-loop.ts';
import { assign, lazy, patternOf, rewriteExpression } from './expressions.ts';
import { code, listOf, type Code } from './source.ts';
import {
  childrenOf,
  DIRECTIVE,
  displacedDirective,
  isFunction,
  isStrayDirective,
  targetsIn,
} from './syntax.ts';
import { copyAround, verbatim, Writer, type Use } from './writer.ts';

export const MISPLACED = `the directive must be the first statement of a function`;

const NOTHING = 'void 0';

/** The names that `...rest` binds in a pattern. */
function restsIn(node: Node): Node[] {
  if (node.type === 'RestElement')
    return node.argument.type === 'Identifier' ? [node.argument] : [];
  if (node.type === 'AssignmentPattern') return restsIn(node.left);
  return isFunction(node) ? [] : childrenOf(node).flatMap(restsIn);
}

export class FunctionWriter extends Writer {
  expression(node: Node, use: Use = 'value'): Code {
    return rewriteExpression(this, node, use);
  }

  function(node: FunctionNode): Code {
    if (node.async || node.generator)
      this.refuse(node, 'a kernel cannot wait or yield, so make this a plain function');
    if (node.type === 'ClassMethod' && node.kind === 'constructor')
      this.refuse(node, 'a constructor cannot be marked; compute its values in a marked helper');
    const { params, body } = node;
    const parameters = new Map(params.map((each) => [each as Node, this.#bound(params, each)]));
    const variables = this.bindings.all
      .filter(({ owner, kind }) => owner === node && kind === 'var')
      .map(
        (binding) =>
          code`const ${this.cellName(binding)} = ${this.call('cell', node, `"${binding.name}"`)};`,
      );
    const prologue = [this.#boxed(params), variables];
    const run = (statements: Code): Code => {
      const file = JSON.stringify(this.source.fileOf(node.start!));
      return this.call('run', node, file, code`() => {${prologue}${statements}}`);
    };
    const rewriteBody = (): Code => {
      if (body.type !== 'BlockStatement')
        return run(code`return ${this.call('returns', body, this.expression(body))};`);
      const others = body.directives.filter(({ value }) => value.value !== DIRECTIVE);
      const displaced = displacedDirective(body.body);
      const statements = this.#list(body.body.filter((each) => each !== displaced));
      const end = { at: body.end! - 1, keepsLine: true };
      return code`{${others.map((each) => [verbatim(each), ';'])}return ${run([statements, end])};}`;
    };
    return copyAround(node, [...params, body], (part) => parameters.get(part) ?? rewriteBody());
  }

  #cellsIn(patterns: readonly Node[]): [Node, Binding][] {
    return patterns
      .flatMap(targetsIn)
      .map((name): [Node, Binding] => [name, this.bindings.of.get(name)!])
      .filter(([, binding]) => binding && isCell(binding));
  }

  /** `pattern`, binding its names as written. It is one of `patterns`, which have no cells yet. */
  #bound(patterns: readonly Node[], pattern: Node): Code {
    const cells = this.#cellsIn(patterns);
    for (const [, binding] of cells) this.unboxed.add(binding);
    const written = patternOf(this, pattern, verbatim);
    for (const [, binding] of cells) this.unboxed.delete(binding);
    return written;
  }

  /** What follows patterns that were `#bound`. */
  #boxed(patterns: readonly Node[]): Code {
    const nameOf = (node: Node): string => (node as { name: string }).name;
    const owned = patterns
      .flatMap(restsIn)
      .map((rest) => [this.call('own', rest, nameOf(rest)), ';']);
    const cells = this.#cellsIn(patterns).map(([node, binding]) => {
      const { name, fallback } = binding;
      const first = fallback ? this.call('defaulted', node, name, lazy(this, fallback)) : name;
      return code`const ${this.cellName(binding)} = ${this.call('cell', node, `"${name}"`, first)};`;
    });
    return [owned, cells];
  }

  #declare(kind: VariableDeclaration['kind'], id: Node, value: Code | undefined): Code {
    if (kind === 'var') return value ? [assign(this, id, value), ';'] : '';
    if (kind !== 'let' && kind !== 'const') this.refuse(id, `a kernel has no "${kind}"; use const`);
    if (id.type === 'Identifier') {
      const [cell, first] = [this.cellOf(id), value ?? NOTHING];
      if (!cell) return code`${kind} ${id.name} = ${first};`;
      return code`const ${cell} = ${this.call('cell', id, `"${id.name}"`, first)};`;
    }
    const source = this.call('destructured', id, value!);
    return code`${kind} ${this.#bound([id], id)} = ${source};${this.#boxed([id])}`;
  }

  #list(statements: readonly Statement[]): Code {
    return statements.map((each) => [{ at: each.start!, keepsLine: true }, this.#statement(each)]);
  }

  #closure(body: Statement, parameters: Code = '', prologue: Code = ''): Code {
    return code`(${parameters}) => {${prologue}${this.#list([body])}}`;
  }

  #construct(name: string, node: Node, ...args: Code[]): Code {
    return code`if (${this.call(name, node, ...args)}) return true;`;
  }

  #statement(node: Statement, labels: readonly string[] = []): Code {
    const named = JSON.stringify(labels);
    if (labels.length > 0 && !/^(?:For\w*|\w*While|Labeled)Statement$/.test(node.type))
      return this.#construct('labelled', node, named, this.#closure(node));
    switch (node.type) {
      case 'ExpressionStatement':
        if (isStrayDirective(node)) this.refuse(node, MISPLACED);
        return code`(${this.expression(node.expression, 'effect')});`;
      case 'VariableDeclaration':
        if (node.declare) return '';
        return node.declarations.map(({ id, init }) =>
          this.#declare(node.kind, id, init ? this.expression(init) : undefined),
        );
      case 'BlockStatement':
        return code`{${this.#list(node.body)}}`;
      case 'IfStatement': {
        const arms = [node.consequent, node.alternate ?? []]
          .flat()
          .map((arm) => this.#closure(arm));
        return this.#construct('branch', node, this.expression(node.test, 'test'), ...arms);
      }
      case 'ReturnStatement': {
        const value = node.argument ? this.expression(node.argument) : NOTHING;
        return code`return ${this.call('returns', node, value)};`;
      }
      case 'BreakStatement':
      case 'ContinueStatement': {
        const kind = node.type === 'BreakStatement' ? '"break"' : '"continue"';
        const label = node.label ? JSON.stringify(node.label.name) : NOTHING;
        return code`return ${this.call('jumps', node, kind, label)};`;
      }
      case 'ThrowStatement':
        return code`throw ${this.call('throws', node, this.expression(node.argument))};`;
      case 'LabeledStatement':
        return this.#statement(node.body, [...labels, node.label.name]);
      case 'WhileStatement':
      case 'DoWhileStatement': {
        const [test, testsLast] = [lazy(this, node.test, 'test'), node.type[0] === 'D'];
        const parts = code`{ test: ${test}, testsLast: ${String(testsLast)}, body: ${this.#closure(node.body)} }`;
        return this.#construct('loop', node, named, parts);
      }
      case 'ForStatement':
        return this.#for(node, named);
      case 'ForOfStatement':
      case 'ForInStatement':
        return this.#each(node, named);
      case 'SwitchStatement':
        return this.#switch(node);
      case 'TryStatement':
        return this.#try(node);
      case 'WithStatement':
        return this.refuse(node, 'a kernel has no "with"; destructure the object');
      case 'FunctionDeclaration':
      case 'ClassDeclaration':
        return this.expression(node);
      default:
        return [verbatim(node), ';'];
    }
  }

  #for(node: ForStatement, labels: string): Code {
    const { init, test, update } = node;
    let start: Code = '';
    if (init?.type === 'VariableDeclaration') start = this.#statement(init);
    else if (init) start = code`(${this.expression(init, 'effect')});`;
    // Each round has its own copy of these, as closures can tell.
    const own = this.bindings.all.filter((each) => each.owner === node && isCell(each));
    const cells = listOf(own.map((binding) => this.cellName(binding)));
    const counted = own.length === 1 ? countedLoop(node, own[0], this.bindings) : undefined;
    const parts: Code[] = [code`cells: [${cells}]`];
    if (counted) {
      const { comparison, bound, direction, step } = counted;
      parts.push(
        code`comparison: "${comparison}", bound: ${lazy(this, bound)}`,
        code`direction: "${direction}", step: ${step ? lazy(this, step) : '() => 1'}`,
      );
    } else {
      if (test) parts.push(code`test: (${cells}) => (${this.expression(test, 'test')})`);
      if (update) parts.push(code`update: (${cells}) => (${this.expression(update, 'effect')})`);
    }
    parts.push(code`body: ${this.#closure(node.body, cells)}`);
    const loop = this.#construct(
      counted ? 'count' : 'loop',
      node,
      labels,
      code`{ ${listOf(parts)} }`,
    );
    return code`{${start}${loop}}`;
  }

  #each(node: ForXStatement, labels: string): Code {
    const [{ left }, item] = [node, `${this.runtime}0`];
    const given = this.expression(node.right);
    const items = node.type === 'ForInStatement' ? this.call('keys', node, given) : given;
    const prologue =
      left.type === 'VariableDeclaration'
        ? this.#declare(left.kind, left.declarations[0].id, item)
        : [assign(this, left, item), ';'];
    return this.#construct('each', node, labels, items, this.#closure(node.body, item, prologue));
  }

  #switch(node: SwitchStatement): Code {
    const caseOf = ({ start }: Node): number => node.cases.findIndex(({ end }) => start! < end!);
    for (const { owner, name, uses } of this.bindings.all) {
      const stray = owner === node && uses.find((use) => caseOf(use) !== caseOf(uses[0]));
      if (stray)
        this.refuse(stray, `"${name}" is used in two cases, so declare it before the switch`);
    }
    const cases = node.cases.map(({ test, consequent }) => {
      const [only] = consequent;
      const body =
        consequent.length === 1 && only.type === 'BlockStatement' ? only.body : consequent;
      const last = body.at(-1);
      const breaks = last?.type === 'BreakStatement' && !last.label;
      const statements = this.#list(breaks ? body.slice(0, -1) : body);
      return code`{ test: ${test ? lazy(this, test) : NOTHING}, breaks: ${String(breaks)}, body: () => {${statements}} }`;
    });
    return this.#construct(
      'cases',
      node,
      this.expression(node.discriminant),
      code`[${listOf(cases)}]`,
    );
  }

  #try({ block, handler, finalizer }: TryStatement): Code {
    if (finalizer || !handler)
      return this.refuse(
        finalizer!,
        'a kernel has no "finally"; write its statements after the try',
      );
    const error = `${this.runtime}0`;
    const bound = handler.param ? code`let ${this.#bound([], handler.param)} = ${error};` : '';
    const caught = this.call('caught', handler, error);
    return code`try ${this.#statement(block)} catch (${error}) {${caught};${bound}${this.#statement(handler.body)}}`;
  }
}
