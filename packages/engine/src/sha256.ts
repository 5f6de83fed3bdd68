// A module of its own, so that a page which loads it gets none of the library's other hashes.
export { sha256 } from '@noble/hashes/sha2.js';
