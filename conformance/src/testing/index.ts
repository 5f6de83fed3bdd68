/** For users' own tests. It needs no particular test runner, and works in Node and in a page. */
export {
  assertKernelAgrees,
  assertSameBits,
  MismatchError,
  type AgreementOptions,
} from './agreement.ts';
export { checkKernel } from './check-kernel.ts';
export {
  runOnArrays,
  type ArrayArguments,
  type ArrayResults,
  type GivenOnHost,
  type GivenValue,
  type HostCount,
  type OnHost,
  type OnHostValue,
} from './arrays.ts';
export type { OutputArray, Outputs } from '../suite/case.ts';
export type { Finding } from '@isobit/ir';
