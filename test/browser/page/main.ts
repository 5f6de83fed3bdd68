import { compute, stall } from './work.ts';

Object.assign(globalThis, { compute, stall });
