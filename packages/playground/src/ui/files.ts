/** Files and folders, chosen or dropped. */
import { namedByPath } from '../state/input.ts';
import { button } from './controls.ts';
import { element } from './dom.ts';

type Found = readonly [path: string, file: File];

export function fileButton(
  text: string,
  takes: 'file' | 'files' | 'folder',
  receive: (files: File[]) => void,
): HTMLElement {
  const input = element('input', {
    type: 'file',
    multiple: takes === 'files',
    webkitdirectory: takes === 'folder',
    hidden: true,
  });
  input.onchange = () => {
    const found = [...input.files!].map((file): Found => [
      file.webkitRelativePath || file.name,
      file,
    ]);
    // So that choosing the same file again counts as a change.
    input.value = '';
    if (found.length > 0) receive(namedByPath(found));
  };
  return element(
    'span',
    {},
    button(text, () => input.click()),
    input,
  );
}

async function filesUnder(entry: FileSystemEntry): Promise<Found[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const lists: Found[][] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (entries.length === 0) return lists.flat();
    lists.push(...(await Promise.all(entries.map(filesUnder))));
  }
}

export function acceptDrops(
  target: HTMLElement,
  receive: (files: Promise<File[]>) => void,
): HTMLElement {
  target.ondragover = ({ dataTransfer }) =>
    void target.classList.toggle('dropping', dataTransfer!.types.includes('Files'));
  target.ondragleave = () => target.classList.remove('dropping');
  target.ondrop = ({ dataTransfer }) => {
    target.classList.remove('dropping');
    const items = [...dataTransfer!.items].filter(({ kind }) => kind === 'file');
    if (items.length === 0) return;
    const pending = items.map(async (item): Promise<Found[]> => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()!];
      return entry?.isDirectory ? filesUnder(entry) : [[file.name, file]];
    });
    receive(Promise.all(pending).then((found) => namedByPath(found.flat())));
  };
  return target;
}
