import { KernelError } from '../errors.ts';
import type { HostBuffer } from '../host-interface.ts';
import type { Block, Expression, Kernel, Memory, Reference, Statement, Uniform } from '../nodes.ts';
import type { Shape } from '../shapes.ts';
import type { Named, TextureDeclaration } from '../textures/interface.ts';
import type { Type } from '../types.ts';
import { running, userLocation } from './location.ts';

/** A block that is being written. Its values can be used until it closes. */
export interface Scope {
  readonly trace: Trace;
  readonly statements: Statement[];
  open: boolean;
}

/** The run-time support of `'use kernel'` functions. It joins a trace when the first one runs. */
export interface Language {
  /** The user's `file:line:column`, while marked code runs. */
  readonly location?: string;
  /** Whether it has found that an earlier line needs building in another way. */
  readonly isStale: boolean;
  /** Prepares to run the same body again, with what it has found. */
  restart(): void;
  /** Converts a number that is not a `type`, where that is what JavaScript would mean. */
  adapt(type: Type, value: unknown): unknown;
  /** What marked code makes of a value that was loaded from memory of this type. */
  loaded<V>(type: Type, value: V): V;
  /** An integer whose sign it keeps apart from its word, as the nearest `i32`. Others are unchanged. */
  nearestWord<V>(value: V): V;
  /** Gives `write` the parts of what a kernel's body returned, each where it was returned. */
  setOutputs(returned: unknown, write: (outputs: unknown) => void): void;
  /** What a function's body returned, as a kernel value. */
  resultOf(returned: unknown): unknown;
}

let active: Trace | undefined;

/** Collects the statements of one kernel or routine while the JavaScript that describes it runs. */
export class Trace {
  readonly name: string;
  readonly uniforms: Uniform[] = [];
  readonly memories: Memory[] = [];
  /** A barrier sets this, so that a page with none leaves the analysis out. */
  checkBarriers: ((kernel: Kernel, locate: () => string | undefined) => void) | undefined;
  readonly host = {
    composites: [] as { name: string; shape: Shape }[],
    buffers: [] as HostBuffer[],
    textures: undefined as Named<TextureDeclaration>[] | undefined,
  };
  /** Whether a person writes the statements, so that what looks like a mistake is refused. */
  isChecked = false;
  /** The ids of values that the builder made unasked, which may go unused. */
  readonly incidental = new Set<number>();
  scope: Scope = { trace: this, statements: [], open: false };
  language?: Language;
  nextId: number;
  /** How many statements it has been given. */
  size = 0;

  constructor(name: string, firstId = 0) {
    this.name = name;
    this.nextId = firstId;
  }

  /** Runs `write` with this as the trace that builder calls add to, and gives what it added. */
  block(write: () => void): Block {
    const [outerTrace, outerScope] = [active, this.scope];
    const scope: Scope = { trace: this, statements: [], open: true };
    [active, running.trace, this.scope] = [this, this, scope];
    try {
      write();
    } finally {
      scope.open = false;
      [active, running.trace, this.scope] = [outerTrace, outerTrace, outerScope];
    }
    return scope.statements;
  }

  reference(type: Type): Reference {
    return { id: this.nextId++, type };
  }

  add(statement: Statement): void {
    this.size++;
    this.scope.statements.push(statement);
  }

  /** Reading the stack is slow, so only statements that the validator may blame record it. */
  addLocated(statement: Statement): void {
    this.add({ ...statement, at: userLocation() });
  }

  define(type: Type, expression: Expression, at?: string): Reference {
    const result = this.reference(type);
    this.add(at ? { kind: 'let', result, expression, at } : { kind: 'let', result, expression });
    return result;
  }

  /** `name`, numbered if a uniform or memory already has it. */
  freeName(name: string): string {
    const taken = new Set([...this.uniforms, ...this.memories].map((entry) => entry.name));
    let free = name;
    for (let suffix = 2; taken.has(free); suffix++) free = `${name}${suffix}`;
    return free;
  }
}

export const isTracing = (): boolean => active !== undefined;

export function currentTrace(): Trace {
  return active ?? fail('kernel code can only run inside kernel() or fn()');
}

/** Stops the trace, blaming the user's line that is running now. */
export function fail(problem: string): never {
  throw new KernelError(active?.name ?? '(none)', problem, userLocation());
}
