/** Cuts vectors of 64-bit numbers into pieces that fit a register, and folds their constants. */
import { currentTrace, type Trace } from '../builder/trace.ts';
import { define, select, Value } from '../builder/value.ts';
import { addReplaced, NOWHERE, type Replacer } from '../legalise/derive.ts';
import { expandCall } from '../legalise/messages.ts';
import {
  isConstant,
  type Access,
  type Block,
  type Expression,
  type ExpressionOf,
  type Kernel,
  type Operand,
  type Reference,
  type Routine,
  type Statement,
  type Uniform,
} from '../nodes.ts';
import { traceBeside } from '../passes/rewrite.ts';
import {
  isWide,
  lanesOf,
  scalarOf,
  vectorOf,
  wordsOf,
  type NumericType,
  type Type,
} from '../types.ts';
import { isOnWide, mapBlocks, mapOperands, routinesIn, statementsIn } from '../walk.ts';
import { evaluateAnyOp } from './evaluate.ts';

/** With two lanes, the pieces are for a back end that lets an offset reach past its element. */
export type PieceLanes = 1 | 2;

interface Lane {
  readonly source: Operand;
  readonly lane: number;
}

const countFrom = (first: number, length: number): number[] =>
  Array.from({ length }, (_, k) => first + k);

/** The lanes in each piece of a vector. */
function cut(lanes: number, most: number): number[][] {
  const firsts = countFrom(0, Math.ceil(lanes / most)).map((piece) => piece * most);
  return firsts.map((first) => countFrom(first, Math.min(most, lanes - first)));
}

const cutType = (type: Type, most: number): number[][] =>
  cut(lanesOf(type), isWide(type) ? most : 4);

const pieceTypes = (type: Type, most: number): Type[] =>
  cutType(type, most).map(({ length }) => vectorOf(scalarOf(type), length));

function pieceUniforms({ name, type }: Uniform, most: number): Uniform[] {
  const types = pieceTypes(type, most) as NumericType[];
  return types.map((piece, k) => ({ name: k === 0 ? name : `${name} part ${k}`, type: piece }));
}

/** Picks lanes from any number of operands, with no statement if they are one of them or constants. */
function gather(lanes: readonly Lane[]): Operand {
  const [{ source: first }] = lanes;
  const type = vectorOf(scalarOf(first.type), lanes.length);
  const size = wordsOf(scalarOf(type));
  if (first.type === type && lanes.every(({ source, lane }, k) => source === first && lane === k))
    return first;
  const bits = lanes.flatMap(({ source, lane }) =>
    isConstant(source) ? source.bits.slice(size * lane, size * (lane + 1)) : [],
  );
  if (bits.length === wordsOf(type)) return { type, bits };
  const args = [...new Set(lanes.map(({ source }) => source))];
  const startOf = (source: Operand): number =>
    args.slice(0, args.indexOf(source)).reduce((total, arg) => total + lanesOf(arg.type), 0);
  const picked = lanes.map(({ source, lane }) => startOf(source) + lane);
  return define(type, { kind: 'shuffle', args, lanes: picked }).operand();
}

const lanesIn = (pieces: readonly Operand[]): Lane[] =>
  pieces.flatMap((source) => countFrom(0, lanesOf(source.type)).map((lane) => ({ source, lane })));

function operate(expression: ExpressionOf<'op'>, type: Type): Operand {
  const { op, args } = expression;
  if (op === 'opaque' || !args.every(isConstant)) return define(type, expression).operand();
  const words = args.map(({ bits }) => bits);
  return { type, bits: evaluateAnyOp(op, words, args.at(-1)!.type, type) };
}

const bitcast = (operand: Operand, type: Type): Operand =>
  operate({ kind: 'op', op: 'bitcast', args: [operand] }, type);

/** Rewrites one body. */
class Splitter {
  readonly #trace: Trace = currentTrace();
  readonly #kernel: Kernel;
  readonly #most: PieceLanes;
  readonly #splitRoutine: (routine: Routine) => Routine;
  readonly #pieces = new Map<number, Operand[]>();
  readonly #withAtomics: ReadonlySet<string>;

  constructor(kernel: Kernel, most: PieceLanes, splitRoutine: (routine: Routine) => Routine) {
    this.#kernel = kernel;
    this.#most = most;
    this.#splitRoutine = splitRoutine;
    this.#withAtomics = new Set(
      statementsIn(kernel.body).flatMap((each) =>
        each.kind === 'let' && each.expression.kind === 'atomic' ? each.expression.memory : [],
      ),
    );
  }

  /** Gives a parameter or a variable a reference for each piece. */
  declare({ id, type }: Reference): Reference[] {
    const pieces = pieceTypes(type, this.#most).map((piece, k) =>
      k === 0 ? { id, type: piece } : this.#trace.reference(piece),
    );
    this.#pieces.set(id, pieces);
    return pieces;
  }

  add(block: Block): void {
    for (const statement of block) this.#statement(statement);
  }

  #piecesOf(operand: Operand): Operand[] {
    if (!isConstant(operand)) return this.#pieces.get(operand.id) ?? [operand];
    return this.#regrouped(lanesIn([operand]), operand.type);
  }

  #regrouped(lanes: readonly Lane[], type: Type): Operand[] {
    return cutType(type, this.#most).map((piece) => gather(piece.map((lane) => lanes[lane])));
  }

  #statement(statement: Statement): void {
    const trace = this.#trace;
    if (statement.kind === 'let' && statement.expression.kind === 'call') {
      const routine = this.#splitRoutine(statement.expression.routine);
      const args = statement.expression.args.flatMap((arg) => this.#piecesOf(arg));
      return trace.add({ ...statement, expression: { kind: 'call', routine, args } });
    }
    if (isOnWide(statement)) {
      if (statement.kind === 'let') {
        const { result, expression } = statement;
        return void this.#pieces.set(result.id, this.#evaluate(expression, result.type));
      }
      if (statement.kind === 'store') return this.#store(statement, statement.value);
      if (statement.kind === 'var') this.declare(statement.variable);
      if (statement.kind === 'var' || statement.kind === 'set') {
        const variables = this.#piecesOf(statement.variable) as Reference[];
        return this.#piecesOf(statement.value).forEach((value, k) =>
          trace.add({ ...statement, variable: variables[k], value }),
        );
      }
    }
    const renamed = mapOperands(statement, (operand) => this.#piecesOf(operand)[0]);
    trace.add(mapBlocks(renamed, (nested) => trace.block(() => this.add(nested))));
  }

  #evaluate(expression: Expression, type: Type): Operand[] {
    const types = pieceTypes(type, this.#most);
    const lanesOfAll = (args: readonly Operand[]): Lane[] =>
      lanesIn(args.flatMap((arg) => this.#piecesOf(arg)));
    switch (expression.kind) {
      case 'op':
        return this.#regrouped(lanesIn(this.#operate(expression, type)), type);
      case 'shuffle': {
        const available = lanesOfAll(expression.args);
        return this.#regrouped(
          expression.lanes.map((lane) => available[lane]),
          type,
        );
      }
      case 'get':
        return (this.#piecesOf(expression.variable) as Reference[]).map((variable) =>
          define(variable.type, { kind: 'get', variable }).operand(),
        );
      case 'uniform':
        return pieceUniforms(
          { name: expression.uniform, type: type as NumericType },
          this.#most,
        ).map((piece) => define(piece.type, { kind: 'uniform', uniform: piece.name }).operand());
      case 'load':
        return this.#load(expression, type);
      default:
        throw new Error(`a ${expression.kind} of ${types} must be lowered before it is split`);
    }
  }

  /** A part of the result for each piece of the widest type. */
  #operate({ op, args }: ExpressionOf<'op'>, type: Type): Operand[] {
    const widest = isWide(type) ? type : args[0].type;
    const shareOf = (of: Type, piece: number[]): number[] => {
      const ratio = lanesOf(of) / lanesOf(widest);
      return countFrom(piece[0] * ratio, piece.length * ratio);
    };
    const available = args.map((arg) => lanesIn(this.#piecesOf(arg)));
    return cutType(widest, this.#most).map((piece) => {
      const parts = args.map((arg, k) =>
        gather(shareOf(arg.type, piece).map((lane) => available[k][lane])),
      );
      return operate(
        { kind: 'op', op, args: parts },
        vectorOf(scalarOf(type), shareOf(type, piece).length),
      );
    });
  }

  /** The accesses, of up to four words each, that make up a longer one. */
  #placesOf(access: Access, type: Type): { place: Access; lanes: number[]; asWords: boolean }[] {
    const { memory, member, offset } = access;
    const { stride } = this.#kernel.memories.find(({ name }) => name === memory)!;
    const [index] = this.#piecesOf(access.index);
    const asWords =
      this.#most === 1 || (stride | offset) % 2 !== 0 || this.#withAtomics.has(memory);
    return cut(lanesOf(type), 2).map((lanes) => {
      const word = offset + 2 * lanes[0];
      const ahead = this.#most === 1 ? Math.floor(word / stride) : 0;
      const first = new Value<'u32'>(index);
      const moved = ahead && select(first.le(NOWHERE - ahead), first.add(ahead), NOWHERE).operand();
      const place = { memory, index: moved || index, offset: word - ahead * stride };
      return { place: member === undefined ? place : { ...place, member }, lanes, asWords };
    });
  }

  #load(access: Access, type: Type): Operand[] {
    const scalar = scalarOf(type);
    return this.#placesOf(access, type).flatMap(({ place, lanes, asWords }) => {
      const own = vectorOf(scalar, lanes.length);
      const loaded = define(asWords ? vectorOf('u32', wordsOf(own)) : own, {
        kind: 'load',
        ...place,
      }).operand();
      if (!asWords) return loaded;
      const words = lanesIn([loaded]);
      return cut(words.length, 2 * this.#most).map((piece) =>
        bitcast(gather(piece.map((word) => words[word])), vectorOf(scalar, piece.length / 2)),
      );
    });
  }

  #store(store: Access & { at?: string }, stored: Operand): void {
    const pieces = this.#piecesOf(stored);
    for (const { place, lanes, asWords } of this.#placesOf(store, stored.type)) {
      const own = this.#most === 1 ? lanes.map((lane) => pieces[lane]) : [pieces[lanes[0] / 2]];
      const parts = asWords
        ? own.map((piece) => bitcast(piece, vectorOf('u32', wordsOf(piece.type))))
        : own;
      this.#trace.add({ kind: 'store', ...place, value: gather(lanesIn(parts)), at: store.at });
    }
  }
}

/**
 * Afterwards no 64-bit type has more than `most` lanes, but in a memory's declaration. With one lane,
 * loads and stores move words. The kernel must have no wide atomic or emit, and no message.
 */
export function splitWideVectors(kernel: Kernel, most: PieceLanes): Kernel {
  const routines = new Map<Routine, Routine>();

  // A routine has one result, so one that would need several is written out at each call.
  const expand: Replacer = (statement) => {
    if (statement.kind !== 'let' || statement.expression.kind !== 'call') return undefined;
    const isTooLong = cutType(statement.result.type, most).length > 1;
    return isTooLong ? expandCall(statement.expression, expand) : undefined;
  };

  function split({
    body,
    parameters,
  }: Pick<Routine, 'body' | 'parameters'>): Pick<Routine, 'body' | 'parameters'> {
    const trace = traceBeside(kernel.name, body, parameters);
    const expanded = trace.block(() => addReplaced(body, expand));
    const declared: Routine['parameters'][number][] = [];
    const rewritten = trace.block(() => {
      const splitter = new Splitter(kernel, most, splitRoutine);
      for (const parameter of parameters)
        declared.push(
          ...splitter.declare(parameter).map((piece) => ({ ...piece, name: parameter.name })),
        );
      splitter.add(expanded);
    });
    return { body: rewritten, parameters: declared };
  }

  function splitRoutine(routine: Routine): Routine {
    if (!routines.has(routine)) {
      const { parameters, body } = routine;
      const isChanged = ({ body: own }: { body: Block }): boolean =>
        statementsIn(own).some(isOnWide);
      const isPlain =
        !parameters.some(({ type }) => isWide(type)) &&
        ![routine, ...routinesIn(body)].some(isChanged);
      routines.set(routine, isPlain ? routine : { ...routine, ...split(routine), fast: undefined });
    }
    return routines.get(routine)!;
  }

  const uniforms = kernel.uniforms.flatMap((uniform) => pieceUniforms(uniform, most));
  return { ...kernel, uniforms, body: split({ body: kernel.body, parameters: [] }).body };
}
