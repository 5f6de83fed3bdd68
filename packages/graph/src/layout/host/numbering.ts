/** A layout of a graph with ids starts in the order of those, so the order of its rows changes no bit. */
import { inverseOf, mapped } from '../../canonical.ts';
import type { Network } from './model.ts';
import { picked, type State } from './state.ts';

type Nodes = Pick<Network, 'sizes' | 'pinned'> & { readonly bodies: Float32Array };

export function pickNodes({ bodies, sizes, pinned }: Nodes, nodes: Uint32Array): Nodes {
  return {
    bodies: picked(bodies, nodes, 4),
    sizes: picked(sizes, nodes),
    pinned: pinned.map((_, node) => pinned[nodes[node]]),
  };
}

/** Gives node `k` the number `nodes[k]`. The device still holds the same values in the same order. */
export function renumbered(
  network: Network,
  state: State,
  nodes: Uint32Array,
): { network: Network; state: State } {
  const places = inverseOf(nodes);
  const { bodies, sizes, pinned } = pickNodes({ ...network, bodies: state.bodies }, places);
  const [sources, targets, order] = [network.sources, network.targets, state.order].map((list) =>
    mapped(list, nodes),
  );
  return {
    network: { ...network, sources, targets, sizes, pinned },
    state: { ...state, bodies, motion: picked(state.motion, places, 4), order },
  };
}
