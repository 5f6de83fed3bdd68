/** Rewrites the golden digests of the named areas, or of all, from results that pass their oracles. */
import { writeFileSync } from 'node:fs';
import {
  areasNamed,
  mismatchText,
  runSuite,
  type Area,
  type Candidate,
  type Run,
} from '@isobit/conformance';
import { openDevice } from '@isobit/engine';
import { referenceDevice } from '@isobit/ir';

async function runOn(open: Candidate['open'], area: Area): Promise<Run> {
  return (await runSuite({ name: 'the CPU', open }, [area], { variants: false })).runs[0];
}

for (const area of areasNamed(process.argv.slice(2))) {
  const idOf = ({ name }: { name: string }): string => `${area.name}/${name}`;
  const compiled = await runOn(() => openDevice('cpu', {}), area);
  // The interpreter takes the cases that need a feature which the CPU back end lacks.
  const left = area.cases().filter((each) => each.needs && !compiled.digests[idOf(each)]);
  const interpreted = await runOn(async () => referenceDevice(), { ...area, cases: () => left });
  const digests = { ...compiled.digests, ...interpreted.digests };
  const faults = [...compiled.faults, ...interpreted.faults];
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
