/** The builder functions whose kernels need a lowering, each of which brings that along. */
import * as ir from '@isobit/ir';
import { ALL_LOWERINGS } from './plans/all-lowerings.ts';
import { COLLECTIVES } from './plans/collectives.ts';
import { installing } from './plans/planner.ts';

export const legalised = <F>(build: F): F => installing(ALL_LOWERINGS, build);

export const collective: typeof ir.collective = /* @__PURE__ */ installing(
  COLLECTIVES,
  ir.collective,
);
export const storage: typeof ir.storage = /* @__PURE__ */ legalised(ir.storage);
export const atomic: typeof ir.atomic = /* @__PURE__ */ legalised(ir.atomic);
export const workgroupArray: typeof ir.workgroupArray = /* @__PURE__ */ legalised(
  ir.workgroupArray,
);
export const workgroupAtomics: typeof ir.workgroupAtomics = /* @__PURE__ */ legalised(
  ir.workgroupAtomics,
);
export const barrier: typeof ir.barrier = /* @__PURE__ */ legalised(ir.barrier);
export const localIndex: typeof ir.localIndex = /* @__PURE__ */ legalised(ir.localIndex);
export const workgroupIndex: typeof ir.workgroupIndex = /* @__PURE__ */ legalised(
  ir.workgroupIndex,
);
export const subgroup: typeof ir.subgroup = /* @__PURE__ */ legalised(ir.subgroup);
export const subgroupShuffle: typeof ir.subgroupShuffle = /* @__PURE__ */ legalised(
  ir.subgroupShuffle,
);
export const subgroupLane: typeof ir.subgroupLane = /* @__PURE__ */ legalised(ir.subgroupLane);
export const subgroupSize: typeof ir.subgroupSize = /* @__PURE__ */ legalised(ir.subgroupSize);
export const print: typeof ir.print = /* @__PURE__ */ legalised(ir.print);
export const assert: typeof ir.assert = /* @__PURE__ */ legalised(ir.assert);
