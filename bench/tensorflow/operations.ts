/** What is timed: the layers of ResNet and MobileNet, and the arrays round them. */
import type { Untyped } from '../engines/entrant.ts';

/** Its own types would bring in an old WebGPU's, which clash with ours. */
export type TensorFlow = Untyped;
export type Tensor = Untyped;

export interface Operation {
  readonly title: string;
  readonly shapes: readonly number[][];
  run(tf: TensorFlow, inputs: Tensor[]): Tensor;
}

export const OPERATIONS: Record<string, Operation> = {
  matMul: {
    title: 'matMul, 512 × 512 × 512',
    shapes: [
      [512, 512],
      [512, 512],
    ],
    run: (tf, [a, b]) => tf.matMul(a, b),
  },
  conv2d: {
    title: 'conv2d, 3 × 3, from 56 × 56 × 64 to 64 channels',
    shapes: [
      [1, 56, 56, 64],
      [3, 3, 64, 64],
    ],
    run: (tf, [x, filter]) => tf.conv2d(x, filter, 1, 'same'),
  },
  depthwise: {
    title: 'depthwiseConv2d, 3 × 3, on 4 × 56 × 56 × 128',
    shapes: [
      [4, 56, 56, 128],
      [3, 3, 128, 1],
    ],
    run: (tf, [x, filter]) => tf.depthwiseConv2d(x, filter, 1, 'same'),
  },
  softmax: {
    title: 'softmax, 1,024 × 1,000',
    shapes: [[1024, 1000]],
    run: (tf, [x]) => tf.softmax(x),
  },
  transpose: {
    title: 'transpose, 2,048 × 2,048',
    shapes: [[2048, 2048]],
    run: (tf, [x]) => tf.transpose(x),
  },
  add: {
    title: 'add, 2,048 × 2,048',
    shapes: [
      [2048, 2048],
      [2048, 2048],
    ],
    run: (tf, [a, b]) => tf.add(a, b),
  },
};

export function inputsOf(tf: TensorFlow, { shapes }: Operation): Tensor[] {
  return shapes.map((shape, position) => {
    const values = new Float32Array(shape.reduce((a, b) => a * b));
    for (let k = 0; k < values.length; k++) values[k] = Math.sin(k * 0.37 + position);
    return tf.tensor(values, shape);
  });
}
