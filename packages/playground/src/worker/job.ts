import {
  createEngine,
  digest,
  type BackendName,
  type Engine,
  type EngineInfo,
  type EngineOptions,
} from 'isobit';

export type BackendChoice = BackendName | 'auto';
export type Machine = Pick<EngineInfo, 'backend' | 'adapter' | 'software' | 'threads'>;
export type Progress = (text: string, fraction?: number) => void;

export interface Outcome {
  readonly text: string;
  readonly tone?: 'good' | 'warn' | 'bad';
}

/** All that a worker is told. What is shown and what is saved both come from the same one. */
export interface Request<S> {
  readonly backend: BackendChoice;
  /** None means the generated sample. */
  readonly files: readonly File[];
  readonly settings: S;
}

export interface Measurement {
  readonly machine: Machine;
  readonly milliseconds: number;
  readonly digest: string;
}

export interface JobResult extends Measurement {
  readonly summary: string;
  readonly notes: readonly string[];
}

export function machineOf({ info: { backend, adapter, software, threads } }: Engine): Machine {
  return { backend, adapter, software, threads };
}

export async function withEngine<R>(
  options: EngineOptions,
  work: (engine: Engine) => Promise<R>,
): Promise<R> {
  const engine = await createEngine(options);
  return work(engine).finally(() => engine.dispose());
}

/** Times `work`, and digests the arrays that `bytesOf` picks from its result. */
export async function measured<R>(
  engine: Engine,
  work: () => Promise<R>,
  bytesOf: (result: R) => ArrayBufferView[],
): Promise<[R, Measurement]> {
  const start = performance.now();
  const result = await work();
  const milliseconds = performance.now() - start;
  return [
    result,
    { machine: machineOf(engine), milliseconds, digest: await digest(...bytesOf(result)) },
  ];
}
