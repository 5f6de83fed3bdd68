import { areasNamed, runSuite, serialiseReport } from '@isobit/conformance';
import { openDevice } from '@isobit/engine';

async function run() {
  const query = new URLSearchParams(location.search);
  const name = query.get('backend');
  const candidate = { name, open: (options) => openDevice(name, options) };
  return serialiseReport(
    await runSuite(candidate, areasNamed(query.getAll('area')), { variants: false }),
  );
}

await run().then(
  (body) => fetch('/outcome/report', { method: 'POST', body }),
  (error) => fetch('/outcome/error', { method: 'POST', body: String(error) }),
);
