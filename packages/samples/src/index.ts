/** Generated inputs for the demo and the playground, the same on every machine. */
export { communities } from './communities.ts';
export { islands, SEA } from './islands.ts';
export { lace } from './lace.ts';
export { microscopeTiles, TILE } from './microscope-tiles.ts';
export { phantom, radialSpokes } from './phantom.ts';
