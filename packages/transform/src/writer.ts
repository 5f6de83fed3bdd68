/** What the rewriting of expressions and of statements share. */
import type { Function as FunctionNode, Node } from '@babel/types';
import { isCell, type Binding, type Bindings } from './bindings.ts';
import { code, listOf, type Code, type Source } from './source.ts';
import { childrenOf } from './syntax.ts';

/** What becomes of an expression's value. */
export type Use = 'value' | 'test' | 'effect';

/** A marked function uses syntax that a kernel cannot have. */
export class TransformError extends SyntaxError {
  override name = 'TransformError';
  /** The user's `file:line:column`. */
  readonly location: string;

  constructor(source: Source, node: Node, problem: string) {
    const location = `${source.fileOf(node.start!)}:${source.placeOf(node.start!)}`;
    super(`'use kernel' at ${location}: ${problem}`);
    this.location = location;
  }
}

export abstract class Writer {
  readonly source: Source;
  readonly bindings: Bindings;
  /** The run-time support's name in the output. No name in the source contains it. */
  readonly runtime: string;
  /** Bindings whose pattern is being written, and which so have no cell yet. */
  readonly unboxed = new Set<Binding>();

  constructor(source: Source, bindings: Bindings, runtime: string) {
    this.source = source;
    this.bindings = bindings;
    this.runtime = runtime;
  }

  abstract expression(node: Node, use?: Use): Code;
  abstract function(node: FunctionNode): Code;

  /** A call of the run-time support, whose first argument is the place of `node`. */
  call(name: string, node: Node, ...args: Code[]): Code {
    const site = `"${this.source.placeOf(node.start!)}"`;
    return [{ at: node.start! }, code`${this.runtime}.${name}(${listOf([site, ...args])})`];
  }

  /** `node` as it was written, but for its children. */
  copy(node: Node, rewrite: (child: Node) => Code = (child) => this.expression(child)): Code {
    return copyAround(node, childrenOf(node), rewrite);
  }

  cellName({ name }: Binding): string {
    return name + this.runtime;
  }

  /** The name of the cell that an identifier stands for, if it has one. */
  cellOf(node: Node): string | undefined {
    const binding = this.bindings.of.get(node);
    return binding && isCell(binding) && !this.unboxed.has(binding)
      ? this.cellName(binding)
      : undefined;
  }

  refuse(node: Node, problem: string): never {
    throw new TransformError(this.source, node, problem);
  }
}

export function copyAround<N extends Node>(
  { start, end }: Pick<Node, 'start' | 'end'>,
  parts: readonly N[],
  rewrite: (part: N) => Code,
): Code {
  let from = start!;
  const pieces = parts.map((part): Code => {
    const before = { from, to: part.start! };
    from = part.end!;
    return [before, rewrite(part)];
  });
  return [pieces, { from, to: end! }];
}

export const verbatim = (node: Node): Code => ({ from: node.start!, to: node.end! });
