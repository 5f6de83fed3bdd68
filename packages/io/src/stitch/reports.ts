import { tileListOf, type Stitching } from '@isobit/stitch';
import { csvField } from '@isobit/tables';
import { textLines } from '../text.ts';

/** How each tile was placed, as CSV. */
export function tileReport(stitching: Stitching): Iterable<string> {
  const tiles = tileListOf(stitching);
  return textLines('file,x,y,row,column,placement,group', tiles.length, (at) => {
    const { name, x, y, row, column, placement, group } = tiles.at(at);
    return [csvField(name), x, y, row, column, placement, group].join();
  });
}

/** Each pair's shift and quality, as CSV. */
export function pairReport({ shifts }: Stitching): Iterable<string> {
  return textLines('from,to,dx,dy,quality,modelled,used', shifts.length, (at) => {
    const { from, to, dx, dy, quality, modelled = false, used } = shifts[at];
    return [csvField(from), csvField(to), dx, dy, quality, modelled, used].join();
  });
}
