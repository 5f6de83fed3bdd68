import { inputsOf, OPERATIONS, type Tensor, type TensorFlow } from './operations.ts';

export interface Timed {
  readonly milliseconds: number;
  /** Values from all over the result, after an operation's first call. */
  readonly sample: readonly number[];
}

export type Timer = (operation: string) => Promise<Timed>;

const SAMPLE_STEP = 4099;

/** Waits for a tensor by reading back its first element. */
async function settle(tf: TensorFlow, tensor: Tensor): Promise<void> {
  const [start, size] = [0, 1].map((each) => Array<number>(tensor.rank).fill(each));
  const first = tf.slice(tensor, start, size);
  await first.data();
  first.dispose();
}

/** Times calls on the current back end, with their inputs there already. */
export function timerOn(tf: TensorFlow): Timer {
  let [current, inputs] = ['', [] as Tensor[]];
  return async (name) => {
    const isFirst = name !== current;
    if (isFirst) {
      tf.dispose(inputs);
      [current, inputs] = [name, inputsOf(tf, OPERATIONS[name])];
      for (const input of inputs) await settle(tf, input);
    }
    const start = performance.now();
    const result = OPERATIONS[name].run(tf, inputs);
    await settle(tf, result);
    const milliseconds = performance.now() - start;
    const values = isFirst ? ((await result.data()) as Float32Array) : [];
    result.dispose();
    return { milliseconds, sample: Array.from(values.filter((_, k) => k % SAMPLE_STEP === 0)) };
  };
}
