export {
  assertKernelAgrees,
  assertSameBits,
  checkKernel,
  MismatchError,
  type AgreementOptions,
  type ArrayArguments,
  type ArrayResults,
  type Finding,
} from '@isobit/conformance/testing';
