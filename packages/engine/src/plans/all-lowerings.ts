import { hasDisjointStores, hazardsOf, racesAt, withStorageAsSlots } from '@isobit/ir';
import { legalise } from './legaliser.ts';
import { planLogged } from './messages.ts';
import type { Lowerings } from './setting.ts';

export const ALL_LOWERINGS: Lowerings = {
  legaliser: {
    plan: (kernel, setting) =>
      setting.dropsMessages
        ? legalise(kernel, setting)
        : planLogged(kernel, (logging) => legalise(logging, setting)),
    racesAt,
    hazardsOf,
    hasDisjointStores,
    withStorageAsSlots,
  },
};
