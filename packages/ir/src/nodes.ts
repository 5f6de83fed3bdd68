/**
 * The IR: plain data with structured control flow.
 *
 * Statements run in order. A `let` evaluates its expression exactly where it stands and names the
 * result, which is visible in the rest of its block. Operands are such results or constants, never
 * nested expressions, so no evaluation order is left open.
 *
 * All memory is 32-bit words, grouped into elements of `stride` words. An access starts `offset`
 * words into element `index` and covers the words of its type, so it can pick a field from a struct or
 * run on into the next elements as an unaligned vector. A word past the last element reads as zero
 * and ignores writes. No access wraps round to the start.
 *
 * Workgroups run in ascending order. Within one, invocations meet at each barrier and subgroup
 * operation, and they enter, repeat and leave a branch or loop that holds one together. From one
 * meeting to the next is a phase, through which they run in ascending order. A meeting takes in
 * those that reach it: of a branch, first those that accept, and of a loop, those in the same round.
 *
 * `block`, `leave` and `clear`, and the marks `inBounds`, `isGuard` and `schedule`, come only from the
 * optimising passes that a back end asks for. The validator refuses them in a kernel as it is written.
 */
import type { HostInterface } from './host-interface.ts';
import type { Op } from './ops.ts';
import type { TextureCall } from './textures/interface.ts';
import type { NumericType, Type } from './types.ts';

export interface Kernel {
  readonly name: string;
  /** @internal */
  readonly uniforms: readonly Uniform[];
  /** @internal */
  readonly memories: readonly Memory[];
  /** @internal */
  readonly body: Block;
  /**
   * When set, the count is rounded up and whole workgroups run. When absent, exactly `count`
   * invocations run, and the kernel cannot observe how the back end groups them.
   */
  readonly workgroupSize?: number;
  /**
   * Its author's word that no float in the body is subnormal, infinite or NaN, so that none is
   * looked for. The routines that it calls speak for themselves.
   */
  readonly normalFloats?: boolean;
  /**
   * Its author's word that any order of its invocations, and any size of subgroup, gives the same
   * result. It then keeps a device's own atomics and subgroups, and is not searched for races.
   */
  readonly anyOrder?: boolean;
  /**
   * Set by the engine, for a device with `tasks`: the invocations of each workgroup, or of the whole
   * dispatch, run one after another in the defined order.
   * @internal
   */
  readonly sequence?: 'workgroups' | 'whole';
  /**
   * Why it is to run on the CPU, for a caller that has found it too large for the device.
   * @internal
   */
  readonly detour?: string;
  /** @internal */
  readonly grid?: Grid;
  /**
   * On a lowered kernel: what its back end compiled it to, before the program ran.
   * @internal
   */
  readonly code?: MachineCode;
  /**
   * No pass or back end looks at this.
   * @internal
   */
  readonly host?: HostInterface;
}

export interface MachineCode<Facts = unknown> {
  /** What else the back end would read the body for, as JSON. */
  readonly facts: Facts;
  readonly modules: readonly Uint8Array<ArrayBuffer>[];
  /** It is one of our own kernels, whose loops all end. */
  readonly ends?: boolean;
}

/** How a shader's invocations are arranged. With a `workgroupSize`, each axis is rounded up. */
export interface Grid {
  /** How many axes of a count the kernel can tell apart. Along the others, the dispatch repeats. */
  readonly axes: number;
  /** How many axes a count may have, if more than `axes`. */
  readonly dimensions?: number;
  readonly workgroup: readonly [number, number, number];
  /** Rounds each axis up all the same, for a shader that may stride by its number of workgroups. */
  readonly isWhole?: boolean;
}

/** A pure function: it sees its parameters and nothing else, and cannot call itself. */
export interface Routine {
  readonly name: string;
  readonly parameters: readonly (Reference & { readonly name: string })[];
  readonly result: Type;
  /** Ends in a `return`. */
  readonly body: Block;
  /** The driver's approximation, or a cheaper routine, which fast mode may use instead. */
  readonly fast?: Op | Routine;
  /** As for a kernel, but it may take apart and build any float's bits. All NaNs are one to it. */
  readonly normalFloats?: boolean;
  /** Lowering wrote it, and hid from the driver's compiler whatever needs hiding. */
  readonly guarded?: boolean;
  /** A call stands for a `print`, or an `assert` that has failed. It changes no result. */
  readonly message?: Message;
  /** A call stands for a use of a sampled texture, and is replaced before the kernel runs. */
  readonly texture?: TextureCall;
}

export interface Message {
  readonly kind: 'print' | 'assert';
  /** What comes before, between and after the routine's arguments. */
  readonly texts: readonly string[];
  readonly at?: string;
}

export interface Uniform {
  readonly name: string;
  readonly type: NumericType;
}

export type Memory = BufferMemory | ArrayMemory;

interface MemoryShape {
  readonly name: string;
  /** What an element is to the host. An access may read or write its words as any numeric type. */
  readonly type: NumericType;
  /** Words per element. */
  readonly stride: number;
  /** It is accessed through `atomic` expressions of its own type alone, as a back end requires. */
  readonly atomic?: boolean;
}

/**
 * - `input`: read anywhere.
 * - `output`: each invocation owns `slot` consecutive elements, which start as zero, and `index`
 *   counts from the first of them. Elements that no invocation owns keep their contents.
 * - `inout`: the same, but the slot starts with its old contents and can be read.
 * - `collective`: receives `emit`s, which are combined with its old contents once all invocations
 *   have run. Under `store`, those old contents can be read.
 * - `storage`: read and written anywhere. Of plain stores to a word that nothing reads, the last
 *   invocation's wins. Any other plain access to a word that another invocation writes in the same
 *   phase, or from another workgroup, is a data race, and has no promised result.
 */
export type BufferMemory = MemoryShape & { readonly space: 'buffer' } & (
    | { readonly access: 'input' | 'storage' }
    | { readonly access: 'output' | 'inout'; readonly slot: number }
    | {
        readonly access: 'collective';
        readonly op: CollectiveOp;
        /** The most emits per invocation, or `Infinity`. One more fails the dispatch. */
        readonly emits: number;
      }
  );

/** An array that starts as zero for each invocation (`local`) or each workgroup. */
export interface ArrayMemory extends MemoryShape {
  readonly space: 'local' | 'workgroup';
  readonly length: number;
}

/**
 * Under `store` the highest invocation wins, and its last emit. Floats also take `add`,
 * `min` and `max`, whose meaning is in `interpreter/float-emits.ts`. The others take integers.
 */
export type CollectiveOp = 'add' | 'min' | 'max' | 'and' | 'or' | 'xor' | 'store';

/** Each yields the word's earlier value. `compareExchange` never fails spuriously. */
export type AtomicOp = Exclude<CollectiveOp, 'store'> | 'load' | 'exchange' | 'compareExchange';

/** Consecutive invocations of a workgroup, whose last subgroup may be short. */
export const SUBGROUP_SIZE = 32;

/**
 * On integers or their vectors, over the lanes that reach it. `ballot` takes a `bool`, and gives a bit for each lane.
 * `shuffle` reads the lane that `args[1]` names, modulo the size, or zero if that lane is not there.
 */
export type SubgroupOp = 'add' | 'min' | 'max' | 'exclusiveAdd' | 'ballot' | 'shuffle';

/** All are `u32`. Those after `count` need a `workgroupSize`. `count` is never rounded up. */
export type Builtin =
  'index' | 'count' | 'localIndex' | 'workgroupIndex' | 'subgroupLane' | 'subgroupSize';

/** A value or a variable. Both draw their ids from one sequence per kernel or routine. */
export interface Reference {
  readonly id: number;
  readonly type: Type;
}

export interface Constant {
  readonly type: Type;
  /** Each lane's unsigned words. A `bool` is 0 or 1. */
  readonly bits: readonly number[];
}

export type Operand = Reference | Constant;

export interface Access {
  readonly memory: string;
  /** A `u32`, in elements. */
  readonly index: Operand;
  /** In words. */
  readonly offset: number;
  /** Accesses to different members of a struct never meet, whatever their indices are. */
  readonly member?: string;
  /** A pass has proven every word in range. The offset may then reach past the element. */
  readonly inBounds?: boolean;
}

/**
 * What a pass knows of a loop's rounds. It changes no meaning, so a back end may ignore it.
 * - `parallel`: they are invocations, each with local arrays of its own, so they may run side by side.
 * - `vector`: the same, and their number is a multiple of the width that the back end asked for.
 * - `remainder`: they are the few that a `vector` loop left over, and are not worth more code.
 */
export type Schedule = 'parallel' | 'vector' | 'remainder';

export type Expression =
  /** Lane by lane. All operands have the result's number of lanes. */
  | { readonly kind: 'op'; readonly op: Op; readonly args: readonly Operand[] }
  /** Picks `lanes` from its operands laid end to end: builds, splats, extracts and swizzles. */
  | {
      readonly kind: 'shuffle';
      readonly args: readonly Operand[];
      readonly lanes: readonly number[];
    }
  | { readonly kind: 'call'; readonly routine: Routine; readonly args: readonly Operand[] }
  | { readonly kind: 'builtin'; readonly builtin: Builtin }
  | { readonly kind: 'uniform'; readonly uniform: string }
  /** The number of elements in a buffer. */
  | { readonly kind: 'length'; readonly memory: string }
  | { readonly kind: 'get'; readonly variable: Reference }
  | ({ readonly kind: 'load' } & Access)
  /** `args` is empty for `load`, `[expected, value]` for `compareExchange`, else `[value]`. */
  | ({ readonly kind: 'atomic'; readonly op: AtomicOp; readonly args: readonly Operand[] } & Access)
  | { readonly kind: 'subgroup'; readonly op: SubgroupOp; readonly args: readonly Operand[] }
  /** Whether a `bool` is true anywhere in the workgroup, all of which must reach it. Passes add it. */
  | { readonly kind: 'vote'; readonly args: readonly Operand[] };

export type Block = readonly Statement[];

export type Statement = { /** The user's `file:line:column`. */ readonly at?: string } & (
  | {
      readonly kind: 'let';
      readonly result: Reference;
      readonly expression: Expression;
      readonly name?: string;
    }
  | {
      readonly kind: 'var';
      readonly variable: Reference;
      readonly value: Operand;
      readonly name?: string;
    }
  | { readonly kind: 'set'; readonly variable: Reference; readonly value: Operand }
  | ({ readonly kind: 'store'; readonly value: Operand } & Access)
  /** Contributes a whole element to a collective. An index out of range still counts as an emit. */
  | {
      readonly kind: 'emit';
      readonly memory: string;
      readonly index: Operand;
      readonly value: Operand;
    }
  | {
      readonly kind: 'if';
      readonly condition: Operand;
      readonly accept: Block;
      readonly reject: Block;
      /** `reject` does the same as `accept` with more checks, so it is always right to take it. */
      readonly isGuard?: boolean;
    }
  /** Repeats until a `break` or `return`. */
  | { readonly kind: 'loop'; readonly body: Block }
  /** Counts a `u32` value up by `step` while it is below `to`. The addition wraps. */
  | {
      readonly kind: 'for';
      readonly counter: Reference;
      readonly from: Operand;
      readonly to: Operand;
      readonly step: number;
      readonly body: Block;
      readonly name?: string;
      readonly schedule?: Schedule;
    }
  | { readonly kind: 'break' }
  | { readonly kind: 'continue' }
  | { readonly kind: 'return'; readonly value?: Operand }
  /** Each invocation that meets here then sees the others' earlier writes. */
  | { readonly kind: 'barrier' }
  /** Runs its body once. Labels draw on the sequence of ids. */
  | { readonly kind: 'block'; readonly label: number; readonly body: Block }
  /** Goes on after the enclosing `block` that has this label. */
  | { readonly kind: 'leave'; readonly label: number }
  /** Sets every word of an array to zero. */
  | { readonly kind: 'clear'; readonly memory: string }
);

export type StatementOf<K extends Statement['kind']> = Extract<Statement, { kind: K }>;
export type ExpressionOf<K extends Expression['kind']> = Extract<Expression, { kind: K }>;

export function isConstant(operand: Operand): operand is Constant {
  return 'bits' in operand;
}

/** The buffers that a dispatch binds, in binding order. */
export function buffersOf(kernel: Kernel): BufferMemory[] {
  return kernel.memories.filter((memory) => memory.space === 'buffer');
}

export function memoryNamed(kernel: Kernel, name: string): Memory {
  return kernel.memories.find((memory) => memory.name === name)!;
}
