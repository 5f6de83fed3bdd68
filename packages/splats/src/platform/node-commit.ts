/**
 * Swaps a scene's files so that a process killed at any moment loses nothing. A draft is a hidden
 * folder within the target, with the files in `new/`. To commit, it gets a journal and is renamed
 * to `COMMITTING`, which only one draft can be. The earlier files move to its `old/`, and the new
 * ones into place. Whoever finds it later undoes those moves, unless they were all made.
 */
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

interface Journal {
  readonly pid: number;
  readonly earlier: readonly string[];
  readonly added: readonly (readonly [name: string, size: number])[];
}

const COMMITTING = '.isobit-commit';
const JOURNAL = 'journal.json';
const DRAFT = /^\.isobit-draft-(\d+)-\w{6}$/;
/** A commit that goes on longer belongs to a dead process, whose id has been given to another. */
const MOST_COMMIT_MS = 10_000;

const isPresent = (path: string): boolean =>
  fs.lstatSync(path, { throwIfNoEntry: false }) !== undefined;

const remove = (path: string): void => fs.rmSync(path, { recursive: true, force: true });

/** A killed process that nothing has waited for, as in a container with no init, keeps its id. */
function isZombie(pid: number): boolean {
  const path = `/proc/${pid}/stat`;
  return fs.existsSync(path) && /\) Z [^)]*$/.test(fs.readFileSync(path, 'latin1'));
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0) && !isZombie(pid);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function move(name: string, from: string, to: string): void {
  if (isPresent(join(to, name))) throw new Error(`${name} is in the way; move it elsewhere`);
  fs.mkdirSync(dirname(join(to, name)), { recursive: true });
  fs.renameSync(join(from, name), join(to, name));
}

export function removeIfEmpty(folder: string): void {
  if (fs.existsSync(folder) && fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
}

export function makeDraftFolder(folder: string): string {
  return fs.mkdtempSync(join(folder, `.isobit-draft-${process.pid}-`));
}

/** Ends a commit wherever it stopped. It may itself be stopped, and run again. */
function conclude(folder: string, { earlier, added }: Journal): void {
  const [root, fresh, old] = ['', 'new', 'old'].map((name) => join(folder, COMMITTING, name));
  if (isPresent(join(fresh, added.at(-1)![0]))) {
    for (const [name, size] of added) {
      const placed = fs.lstatSync(join(folder, name), { throwIfNoEntry: false });
      if (!isPresent(join(fresh, name)) && placed?.size === size) move(name, folder, fresh);
    }
    for (const name of earlier.toReversed())
      if (isPresent(join(old, name))) move(name, old, folder);
  }
  for (const subfolder of new Set([...earlier, ...added.map(([name]) => name)].map(dirname)))
    if (subfolder !== '.') removeIfEmpty(join(folder, subfolder));
  fs.unlinkSync(join(root, JOURNAL));
  remove(root);
}

/** Synchronous, so that no signal handler runs in between. */
export function commitDraft(
  folder: string,
  draft: string,
  earlier: readonly string[],
  names: readonly string[],
): void {
  const added = names.map((name) => [name, fs.statSync(join(draft, 'new', name)).size] as const);
  const journal: Journal = { pid: process.pid, earlier, added };
  const root = join(folder, COMMITTING);
  fs.writeFileSync(join(draft, JOURNAL), JSON.stringify(journal));
  if (isPresent(root)) throw new Error('another process is writing a scene there');
  fs.renameSync(draft, root);
  try {
    for (const name of earlier) move(name, folder, join(root, 'old'));
    for (const name of names) move(name, join(root, 'new'), folder);
  } finally {
    conclude(folder, journal);
  }
}

function readJournal(folder: string): Journal | undefined {
  const path = join(folder, COMMITTING, JOURNAL);
  if (!isPresent(path)) return undefined;
  const journal: Journal = JSON.parse(fs.readFileSync(path, 'utf8'));
  const names = [...journal.earlier, ...journal.added.map(([name]) => name)];
  if (names.some((name) => name.split(/[/\\]/).includes('..')))
    throw new Error(`${path} names files outside the folder`);
  return journal;
}

/** Makes whole the scene that a killed process was replacing, and clears what it left. */
export async function recoverFolder(folder: string): Promise<void> {
  const deadline = performance.now() + MOST_COMMIT_MS;
  let journal = readJournal(folder);
  while (journal && journal.pid !== process.pid && isRunning(journal.pid)) {
    if (performance.now() > deadline) break;
    await sleep(50);
    journal = readJournal(folder);
  }
  if (journal) conclude(folder, journal);
  else remove(join(folder, COMMITTING));

  const started = Date.now() - 1000 * process.uptime();
  for (const name of fs.readdirSync(folder)) {
    const pid = Number(DRAFT.exec(name)?.[1]);
    if (!pid) continue;
    // In a container, every run may have the same id.
    const isLive =
      pid === process.pid ? fs.statSync(join(folder, name)).mtimeMs >= started : isRunning(pid);
    if (!isLive) remove(join(folder, name));
  }
}
