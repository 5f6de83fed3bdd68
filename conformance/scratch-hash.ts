import { createHash } from 'node:crypto';
import { samplePrograms } from './src/random/index.ts';
const ps = samplePrograms({
  runs: 60,
  seed: 5,
  collectives: true,
  scheduled: true,
  subgroups: true,
  ordered: true,
});
console.log(
  createHash('md5')
    .update(JSON.stringify(ps, (k, v) => (k === 'at' ? undefined : v)))
    .digest('hex'),
);
