import { messagesIn, withLogs, type Kernel } from '@isobit/ir';
import { MessageLogs } from '../message-logs.ts';
import type { Plan } from '../runner.ts';
import { planOver, withBuffers, withMoreUniforms, type Planner } from './launch.ts';

/** For kernels that may have messages. Any other gets the very plan that `planner` gives. */
export function planLogged(source: Kernel, planner: Planner): Plan {
  const messages = messagesIn(source.body);
  if (messages.length === 0) return planner(source);
  const plan = planner(withLogs(source, messages));
  const kinds = [...new Set(messages.map(({ message }) => message!.kind))];
  return planOver('logged messages', [plan], (runner, launch) => {
    const logs = runner.queue.watcher(MessageLogs);
    const buffers = withBuffers(
      launch,
      kinds.flatMap((kind) => logs.buffersOf(kind)),
    );
    plan.run(runner, withMoreUniforms(runner, buffers, [logs.firstNumberOf(source, messages)]));
    const note = (): void => kinds.forEach((kind) => logs.note(kind));
    note();
    runner.queue.onReplay(note);
  });
}
