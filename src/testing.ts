// Assertions that back ends agree, and a checker for kernels. See docs/conformance.md#in-your-own-tests.
export {
  assertKernelAgrees,
  assertSameBits,
  checkKernel,
  MismatchError,
  type AgreementOptions,
  type ArrayArguments,
  type ArrayResults,
  type Finding,
  type GivenOnHost,
  type GivenValue,
  type HostCount,
  type OnHost,
  type OnHostValue,
  type OutputArray,
  type Outputs,
} from '@isobit/conformance/testing';
