import type { Operation } from '@isobit/engine';
import { singleRuns, type Tiles } from './passes.ts';

const strategies: Operation<Tiles>['strategies'] = [{ name: 'passes', needs: [], run: singleRuns }];

export const reduceOperation: Operation<Tiles> = { name: 'reduce', strategies };
export const scanOperation: Operation<Tiles> = { name: 'scan', strategies };
