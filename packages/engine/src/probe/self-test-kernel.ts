import {
  coerce,
  fromBits,
  input,
  kernel,
  output,
  select,
  toBits,
  u32x4,
  variants,
  type Kernel,
  type Value,
} from '@isobit/ir';
import { knownAnswers, type KnownAnswer } from './known-answers.ts';

export interface WrongAnswer {
  readonly question: KnownAnswer;
  readonly isFloat: boolean;
  readonly description: string;
}

/** Known answers as one kernel, since compiling a shader is most of what a self-test costs. */
export interface SelfTestKernel {
  readonly kernel: Kernel;
  readonly count: number;
  /** For each of the kernel's buffers. */
  readonly contents: readonly Uint32Array[];
  mark(results: Uint32Array): WrongAnswer[];
}

const texelsFor = (questions: readonly KnownAnswer[]): number => Math.ceil(questions.length / 2);

const answerAll = variants((flush: boolean) => {
  const questions = knownAnswers(flush);
  const count = texelsFor(questions);
  const parameters = { words: input('u32'), floats: input('f32'), results: output(u32x4) };
  // Declared normal so that the hardware's own operations answer, with nothing put in their place.
  return kernel(
    'selfTest',
    parameters,
    ({ words, floats }, index) => {
      const answers = questions.flatMap(({ type, operands, compute }, position) => {
        const [a, b] = [2 * position, 2 * position + 1].map((at) =>
          type === 'f32' ? floats.at(at) : words.at(at).bitcast(type),
        );
        const both = [compute(a, b), compute(a, coerce(type, operands[1]))];
        return both.map((result) => (result as Value<'u32'>).bitcast('u32'));
      });
      // Every invocation computes everything and keeps four words, which is one texel.
      let results = u32x4(0);
      for (let texel = 0; texel < count; texel++) {
        const lanes = [0, 1, 2, 3].map((lane) => answers[4 * texel + lane] ?? 0);
        results = select(index.eq(texel), u32x4(...lanes), results);
      }
      return { results };
    },
    { normalFloats: true },
  );
});

export function selfTestKernelOf(flush: boolean): SelfTestKernel {
  const questions = knownAnswers(flush);
  const count = texelsFor(questions);
  const loaded = Uint32Array.from(
    questions.flatMap(({ type, operands }) => operands.map((x) => toBits(type, x))),
  );

  const mark = (results: Uint32Array): WrongAnswer[] =>
    questions.flatMap((question, position) => {
      const type = question.resultType;
      const expected = toBits(type, question.answer);
      const got = results
        .subarray(2 * position, 2 * position + 2)
        .find((word) => word !== expected);
      if (got === undefined) return [];
      const [a, b] = question.operands.map(numberText);
      const operands = /\bb\b/.test(question.formula) ? `${a} and ${b}` : a;
      const [actual, wanted] = [got, expected].map((bits) => numberText(fromBits(type, bits)));
      const description = `${question.formula} for ${question.type} ${operands} gave ${actual}, not ${wanted}`;
      return { question, isFloat: type === 'f32' || question.type === 'f32', description };
    });
  return {
    kernel: answerAll(flush),
    count,
    contents: [loaded, loaded, new Uint32Array(4 * count)],
    mark,
  };
}

const numberText = (x: number): string => (Object.is(x, -0) ? '-0' : String(x));
