import { backends } from './engines.ts';
import { testJobFaults } from './job-faults.ts';
import { jobs } from './jobs.ts';

const layout = (engine, controls) => jobs.layout(engine, controls, { multilevel: true });

testJobFaults({ ...jobs, layout }, backends, (waits) => waits);
