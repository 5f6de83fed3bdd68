/** Runs one part of the hardware benchmark, and sends each figure to the parent as it comes. */
import { Report, type Figure } from '../harness.ts';
import { PARTS } from './parts.ts';
import { Rig } from './rig.ts';

const [name, mode] = process.argv.slice(2);
process.on('disconnect', () => process.exit(1));

const sent: Promise<unknown>[] = [];
const send = (figure: Figure): void =>
  void sent.push(new Promise((resolve) => process.send!(figure, resolve)));

await PARTS[name](new Rig(new Report(send), mode === 'rehearsal'));
await Promise.all(sent);
process.exit(0);
