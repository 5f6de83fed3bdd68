/** A shader as it was written. Every node has the `file:line:column` to blame for it. */

interface Located {
  readonly at: string;
}

/** An identifier with its template arguments, if it has any. Types are written this way too. */
export interface Name extends Located {
  readonly kind: 'name';
  readonly name: string;
  readonly template: readonly Expression[];
}

export interface Call extends Located {
  readonly kind: 'call';
  readonly callee: Name;
  readonly args: readonly Expression[];
}

export type Expression =
  | Name
  | Call
  | (Located &
      (
        | { readonly kind: 'literal'; readonly text: string }
        | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression }
        | {
            readonly kind: 'binary';
            readonly operator: string;
            readonly left: Expression;
            readonly right: Expression;
          }
        | { readonly kind: 'index'; readonly base: Expression; readonly index: Expression }
        | { readonly kind: 'member'; readonly base: Expression; readonly member: string }
      ));

export interface Attribute extends Located {
  readonly name: string;
  readonly args: readonly Expression[];
}

/** A struct's member, or a function's parameter. */
export interface Field extends Located {
  readonly name: string;
  readonly type: Name;
  readonly attributes: readonly Attribute[];
}

export interface Definition extends Located {
  readonly kind: 'var' | 'let' | 'const' | 'override';
  readonly name: string;
  readonly type?: Name;
  readonly value?: Expression;
  /** A `var`'s address space and access mode, where it states them. */
  readonly space?: string;
  readonly access?: string;
  /** Its space is then `uniform`. */
  readonly isImmediate?: boolean;
  readonly attributes: readonly Attribute[];
}

export interface Assertion extends Located {
  readonly kind: 'assert';
  readonly condition: Expression;
}

export interface Assignment extends Located {
  readonly kind: 'assign';
  readonly target: Expression;
  /** The `+` of `+=` or `++`. */
  readonly operator?: string;
  readonly value: Expression;
}

/** `for`, `while` and `loop` alike. */
export interface Loop extends Located {
  readonly kind: 'loop';
  readonly start?: Statement;
  readonly condition?: Expression;
  readonly update?: Statement;
  readonly body: Block;
  /** Unlike `update`, it sees what the body declares. */
  readonly continuing?: Block;
}

export interface Switch extends Located {
  readonly kind: 'switch';
  readonly selector: Expression;
  readonly cases: readonly {
    readonly values: readonly Expression[];
    readonly isDefault: boolean;
    readonly body: Block;
  }[];
}

export interface If extends Located {
  readonly kind: 'if';
  readonly condition: Expression;
  readonly accept: Block;
  readonly reject: Block;
}

export type Statement =
  | Definition
  | Assertion
  | Assignment
  | Call
  | Loop
  | Switch
  | If
  | (Located &
      (
        | { readonly kind: 'block'; readonly body: Block }
        /** `_ = value;` */
        | { readonly kind: 'evaluate'; readonly value: Expression }
        | { readonly kind: 'return'; readonly value?: Expression }
        | { readonly kind: 'break' | 'continue' | 'discard' }
      ));

export type Block = readonly Statement[];

export interface FunctionDeclaration extends Located {
  readonly kind: 'function';
  readonly name: string;
  readonly parameters: readonly Field[];
  readonly result?: Name;
  readonly body: Block;
  readonly attributes: readonly Attribute[];
}

export interface StructDeclaration extends Located {
  readonly kind: 'struct';
  readonly name: string;
  readonly members: readonly Field[];
}

export type Declaration =
  | Definition
  | FunctionDeclaration
  | StructDeclaration
  | (Located & { readonly kind: 'alias'; readonly name: string; readonly type: Name });

/** Immediate data, which wgpu called push constants, is a uniform with no binding. */
export const spaceNamed = (name: string): string =>
  name === 'immediate' || name === 'push_constant' ? 'uniform' : name;

export function attributeOf(
  { attributes }: { readonly attributes: readonly Attribute[] },
  name: string,
): Attribute | undefined {
  return attributes.find((attribute) => attribute.name === name);
}

function innerStatements(node: Statement): Block {
  if (node.kind === 'if') return [...node.accept, ...node.reject];
  if (node.kind === 'switch') return node.cases.flatMap(({ body }) => body);
  if (node.kind === 'loop') return [...node.body, ...(node.continuing ?? [])];
  return node.kind === 'block' ? node.body : [];
}

/** Whether a statement holds a jump that leaves it: one that no loop or switch inside it catches. */
export function holdsJump(node: Statement, jump: 'return' | 'break' | 'continue'): boolean {
  const isCaught =
    (node.kind === 'loop' && jump !== 'return') || (node.kind === 'switch' && jump === 'break');
  if (isCaught) return false;
  return node.kind === jump || innerStatements(node).some((inner) => holdsJump(inner, jump));
}

/** Whether `test` holds for any expression in a part of the tree. */
export function holdsExpression(node: unknown, test: (node: Expression) => boolean): boolean {
  if (typeof node !== 'object' || node === null) return false;
  return (
    test(node as Expression) || Object.values(node).some((inner) => holdsExpression(inner, test))
  );
}
