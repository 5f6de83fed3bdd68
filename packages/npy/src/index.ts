export { formatShape, type NpyArray, type NpyData, type NpyType } from './array.ts';
export { readNpy } from './read.ts';
export { writeNpy } from './write.ts';
