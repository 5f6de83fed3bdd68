import { button } from './controls.ts';
import { element } from './dom.ts';

type Receiver = (files: File[]) => void;

export function fileButton(text: string, multiple: boolean, receive: Receiver): HTMLElement {
  const input = element('input', { type: 'file', multiple, hidden: true });
  input.onchange = () => {
    const files = [...input.files!];
    // So that choosing the same file again counts as a change.
    input.value = '';
    if (files.length > 0) receive(files);
  };
  return element(
    'span',
    {},
    button(text, () => input.click()),
    input,
  );
}

/** The files directly in a folder. */
async function filesIn(folder: FileSystemDirectoryEntry): Promise<File[]> {
  const [reader, files]: [FileSystemDirectoryReader, File[]] = [folder.createReader(), []];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (entries.length === 0) return files;
    for (const entry of entries.filter(({ isFile }) => isFile) as FileSystemFileEntry[])
      files.push(await new Promise<File>((...ends) => entry.file(...ends)));
  }
}

export function acceptDrops(
  target: HTMLElement,
  receive: Receiver,
  fail: (message: string) => void,
): HTMLElement {
  target.ondragover = ({ dataTransfer }) =>
    void target.classList.toggle('dropping', dataTransfer!.types.includes('Files'));
  target.ondragleave = () => target.classList.remove('dropping');
  target.ondrop = ({ dataTransfer }) => {
    target.classList.remove('dropping');
    const items = [...dataTransfer!.items].filter(({ kind }) => kind === 'file');
    if (items.length === 0) return;
    const pending = items.map(async (item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry as FileSystemDirectoryEntry) : [item.getAsFile()!];
    });
    Promise.all(pending).then(
      (found) =>
        found.flat().length > 0 ? receive(found.flat()) : fail('That folder has no files.'),
      (error: Error) => fail(`That folder cannot be read: ${error.message}`),
    );
  };
  return target;
}
