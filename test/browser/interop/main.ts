import * as exchanges from './exchanges.ts';
import * as faults from './faults.ts';

Object.assign(globalThis, { scenarios: { ...exchanges, ...faults } });
