/** The files of `isobit run`, and a table as text. */
import { pngOf } from '@isobit/io/png';
import { imageOfWritten, type Written } from '@isobit/io/run/dispatch';
import { textLines } from '@isobit/io/text';
import { writeNpy } from '@isobit/npy';
import { saved, type Saved } from '../worker/saved.ts';
import { numberText } from './number-text.ts';
import type { Sheet } from './tables.ts';

export function saveOutput(
  output: Written,
  sheet: Sheet,
  format: 'npy' | 'png' | 'csv',
): Promise<Saved> {
  const name = `${format === 'csv' ? sheet.name : output.name}.${format}`;
  return saved(name, () => {
    if (format === 'npy') return writeNpy(output.array);
    if (format === 'png') return pngOf(imageOfWritten(output, name));
    const { rows, columns } = sheet;
    return textLines(columns.map((column) => column.name).join(), rows, (row) =>
      columns.map(({ values, scalar }) => numberText(values[row], scalar)).join(),
    );
  });
}
