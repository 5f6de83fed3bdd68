/** Rewrites the golden digests of the named areas, or of all, from results that pass their oracles. */
import { writeFileSync } from 'node:fs';
import { areasNamed, mismatchText, runSuite } from '@isobit/conformance';
import { openDevice } from '@isobit/engine';

const cpu = { name: 'the CPU', open: () => openDevice('cpu', {}) };

for (const area of areasNamed(process.argv.slice(2))) {
  const idOf = ({ name }: { name: string }): string => `${area.name}/${name}`;
  const [{ digests, faults }] = (await runSuite(cpu, [area], { variants: false })).runs;
  if (faults.length > 0) {
    console.error([...faults.map(mismatchText), `${area.name}: left as it was`].join('\n'));
    process.exitCode = 1;
    continue;
  }
  const entries = area.cases().map((each) => [each.name, digests[idOf(each)]]);
  const file = new URL(`../conformance/golden/${area.name}.json`, import.meta.url);
  writeFileSync(file, `${JSON.stringify(Object.fromEntries(entries), undefined, 2)}\n`);
  const changed = entries.filter(([name, found]) => area.golden[name] !== found);
  console.log(`${area.name}: ${entries.length} cases, ${changed.length} new or changed`);
  for (const [name] of changed) console.log(`  ${name}`);
}
