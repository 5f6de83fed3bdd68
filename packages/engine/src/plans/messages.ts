import { messagesIn, withLogs, type Kernel, type Routine } from '@isobit/ir';
import type { Plan } from '../runner.ts';
import { planOver, withBuffers, withMoreUniforms, type Planner } from './launch.ts';

const logging = new WeakMap<Kernel, { kernel: Kernel; messages: Routine[] } | undefined>();

/** For kernels that may have messages. Any other gets the very plan that `planner` gives. */
export function planLogged(source: Kernel, planner: Planner): Plan {
  if (!logging.has(source)) {
    const messages = messagesIn(source.body);
    logging.set(
      source,
      messages.length > 0 ? { kernel: withLogs(source, messages), messages } : undefined,
    );
  }
  const logged = logging.get(source);
  if (!logged) return planner(source);
  const plan = planner(logged.kernel);
  const kinds = [...new Set(logged.messages.map(({ message }) => message!.kind))];
  return planOver('logged messages', [plan], (runner, launch) => {
    const { logs } = runner.queue;
    const buffers = withBuffers(
      launch,
      kinds.flatMap((kind) => logs.buffersOf(kind)),
    );
    plan.run(
      runner,
      withMoreUniforms(runner, buffers, [logs.firstNumberOf(source, logged.messages)]),
    );
    const note = (): void => kinds.forEach((kind) => logs.note(kind));
    note();
    runner.queue.onReplay(note);
  });
}
