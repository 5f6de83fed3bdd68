import { supportNarrowTypes } from '@isobit/ir';
import { install } from '../plans/planner.ts';
import { checkPackedBuffer as check, viewOfLanes as view } from './arguments.ts';
import { planPacked as plan } from './plan.ts';
import { copyLanes, fillLanes, writeLanes } from './transfers.ts';

/** Gives what it is given, which then brings the narrow types' code to any page that uses it. */
export function withNarrowTypes<T>(name: T): T {
  supportNarrowTypes();
  install({ packer: { plan, check, view, copyLanes, fillLanes, writeLanes } });
  return name;
}
