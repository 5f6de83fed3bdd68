import type { Operation } from '@isobit/engine';
import { singleRuns, type Tiles } from './passes.ts';
import { subgroupTiles } from './subgroups.ts';
import { taskTiles } from './tasks.ts';
import { MEMBERS, workgroupTiles } from './workgroups.ts';

const limits = { workgroupSize: MEMBERS, workgroupBytes: 2304 };

const strategies: Operation<Tiles>['strategies'] = [
  { name: 'tasks', needs: ['tasks', 'workgroups', 'stores'], run: taskTiles },
  {
    name: 'subgroups',
    needs: ['subgroups', 'workgroups', 'atomics', 'stores'],
    limits,
    run: subgroupTiles,
  },
  { name: 'workgroups', needs: ['workgroups', 'stores'], limits, run: workgroupTiles },
  { name: 'passes', needs: [], run: singleRuns },
];

export const reduceOperation: Operation<Tiles> = { name: 'reduce', strategies };
export const scanOperation: Operation<Tiles> = { name: 'scan', strategies };
export const dotOperation: Operation<Tiles> = { name: 'dot', strategies };
