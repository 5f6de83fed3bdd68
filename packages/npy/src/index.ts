export {
  formatShape,
  TYPES as NPY_TYPES,
  type NpyArray,
  type NpyData,
  type NpyType,
} from './array.ts';
export { readCfl, writeCfl, type CflArray } from './cfl.ts';
export { isNpz, openNpz, writeNpz, type Npz } from './npz.ts';
export { readNpy } from './read.ts';
export { transposeComplex } from './transpose.ts';
export { writeNpy } from './write.ts';
