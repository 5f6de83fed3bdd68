/** Binary 3DGS PLY, with nothing quantised. */
import type { Engine } from '@isobit/engine';
import {
  input,
  invocationId,
  kernel,
  output,
  select,
  toBits,
  u32,
  variable,
  variants,
  when,
} from '@isobit/ir';
import { viewOf } from '../files/bytes.ts';
import { plyElement, plyPreamble } from '../files/ply-tags.ts';
import {
  fileError,
  packedColumns,
  packedLayout,
  packedNames,
  type ShDegree,
  type SplatFile,
  type SplatTags,
} from '../files/splat-file.ts';
import { wholeLayer } from '../grid/build-grid.ts';
import type { Pass } from '../grid/passes.ts';
import { across, INFINITY, rowParameters } from '../grid/rows.ts';
import type { Survey } from '../grid/survey.ts';
import { keptRows } from '../space/blocks.ts';
import type { FileJob, FileWriter } from './one-file.ts';
import { textBytes, type SceneFiles } from './scene-files.ts';
import { spreadLayer, wholeCell, type Encoding, type Stream } from './spread.ts';

const ZERO_COLUMN = 0xffffffff;

/** One invocation for each word of each record. `columns` tells where in a row it comes from. */
const packRows = variants(() =>
  kernel(
    'packSplatRows',
    { ...rowParameters, order: input(u32), columns: input(u32), words: output(u32) },
    (given) => {
      const { x: column, y: index } = invocationId();
      const row = given.order.at(index).mul(given.stride).named('row');
      const source = given.columns.at(column).named('source');
      const word = variable(
        select(source.eq(ZERO_COLUMN), 0, given.rows.at(row.add(source))),
        'word',
      );
      when(source.eq(given.rotation), () => {
        const exponents = given.rows.vectorAt(row.add(source), 4).and(INFINITY);
        word.set(select(across(exponents, 'max').eq(0), toBits('f32', 1), word));
      });
      return { words: word };
    },
  ),
);

export function plyEncoding(
  engine: Engine,
  file: SplatFile,
  degree: ShDegree,
  start: Stream['start'],
): Encoding {
  const sources = Uint32Array.from(packedColumns(file, degree));
  return {
    streams: [{ parts: [sources.length], start }],
    encode: ({ args }, order) => [
      engine.run(packRows(), [sources.length, order.length, 1], {
        ...args,
        order,
        columns: engine.buffer(sources),
      }).words,
    ],
  };
}

/** Makes a PLY file with room for its rows, and tells where they start. Its first columns may be doubles. */
export async function addPly(
  files: SceneFiles,
  name: string,
  count: number,
  degree: ShDegree,
  tags: SplatTags,
  doubles = 0,
): Promise<[file: string, position: number]> {
  const properties = packedNames(degree).map(
    (each, k) => `${k < doubles ? 'double' : 'float'} ${each}`,
  );
  const header = textBytes(
    `${plyPreamble(tags)}${plyElement('vertex', count, properties)}end_header\n`,
  );
  await files.add(name, header, 4 * (properties.length + doubles) * count);
  return [name, header.length];
}

export async function addWholePly(
  pass: Pass,
  files: SceneFiles,
  name: string,
  { file, kept }: Survey,
  degree: ShDegree,
): Promise<void> {
  const start = await addPly(files, name, kept, degree, file);
  const encoding = plyEncoding(pass.engine, file, degree, () => start);
  await spreadLayer(pass, files.draft, wholeLayer(file), wholeCell(kept), encoding);
}

/** True positions as doubles, which any tool that has their precision reads rightly. */
async function addSurveyedPly({ files, name, survey, degree, pass }: FileJob): Promise<void> {
  const { file, kept } = survey;
  const { stride } = packedLayout(degree);
  const [, start] = await addPly(files, name, kept, degree, { ...file, offset: undefined }, 3);
  let written = 0;
  for await (const rows of keptRows(pass('write'), file, degree)) {
    const count = rows.length / stride;
    if (written + count > kept) break;
    const wide = new Float32Array(count * (stride + 3));
    const view = viewOf(wide);
    for (let from = 0, to = 0; from < rows.length; from += stride, to += stride + 3) {
      wide.set(rows.subarray(from + 3, from + stride), to + 6);
      for (let k = 0; k < 3; k++)
        view.setFloat64(4 * to + 8 * k, file.offset![k] + rows[from + k], true);
    }
    await files.draft.write(name, start + 4 * (stride + 3) * written, [
      new Uint8Array(wide.buffer),
    ]);
    written += count;
  }
  if (written !== kept) throw fileError(file, 'its splats changed while it was being read');
}

export const writePlainPly: FileWriter = (job) =>
  job.survey.file.offset
    ? addSurveyedPly(job)
    : addWholePly(job.pass('write'), job.files, job.name, job.survey, job.degree);
