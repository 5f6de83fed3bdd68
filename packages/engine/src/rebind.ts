import type { Allocation, Binding, Command, ExchangeCommand } from '@isobit/ir';
import type { QueuedCommand } from './backlog.ts';

type Move = (allocation: Allocation) => Allocation;

const remakers = new WeakMap<Command, (moved: Move) => ExchangeCommand>();

/** An exchange does not say what it touches, so to move it is to make it again. */
export function movableExchange(
  allocation: Allocation,
  make: (allocation: Allocation) => ExchangeCommand,
): ExchangeCommand {
  const command = make(allocation);
  remakers.set(command, (moved) => movableExchange(moved(allocation), make));
  return command;
}

/** The same command on other memory. It shares its uniforms with the original. */
export function rebound(command: QueuedCommand, moved: Move): QueuedCommand {
  const bound = <B extends Pick<Binding, 'allocation'>>(binding: B): B => ({
    ...binding,
    allocation: moved(binding.allocation),
  });
  switch (command.kind) {
    case 'dispatch': {
      const { count, buffers } = command;
      return {
        ...command,
        count: typeof count === 'number' ? count : bound(count),
        buffers: buffers.map(bound),
      };
    }
    case 'fill':
      return { ...command, target: moved(command.target) };
    case 'copy':
      return { ...command, source: moved(command.source), target: moved(command.target) };
    case 'scatter': {
      const { indices, values, target } = command;
      return { ...command, indices: moved(indices), values: moved(values), target: bound(target) };
    }
    case 'deferred':
      return { ...command, allocations: command.allocations.map(moved) };
    case 'exchange':
      return remakers.get(command)?.(moved) ?? command;
  }
}
