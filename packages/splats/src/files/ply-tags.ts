/** Tags in PLY comments: the model as Brush and Postshot spell it, and the offset by axis. */
import { tagsOf, type SplatTags } from './splat-file.ts';

const MODES = { antialiased: 'mip', '2dgs': '2dgs' };

export function tagsInComments(comments: readonly string[]): SplatTags {
  const values = new Map<string, string>();
  for (const comment of comments) {
    const [key, value] = comment.toLowerCase().split(/\s*[:=]\s*|\s+/);
    if (key === 'postshot.anti_aliasing') values.set('splatrendermode', value === '1' ? 'mip' : '');
    else values.set(key, value);
  }
  return tagsOf({
    model: Object.entries(MODES).find(([, mode]) => mode === values.get('splatrendermode'))?.[0],
    offset: [...'xyz'].map((axis) => Number(values.get(`offset${axis}`) ?? 0)),
    epsg: Number(values.get('epsg')),
  });
}

/** The lines of a binary header before its first element. */
export function plyPreamble({ model, offset, epsg }: SplatTags): string {
  const comments = [
    ...(model ? [`SplatRenderMode: ${MODES[model]}`] : []),
    ...(offset ?? []).map((part, axis) => `offset${'xyz'[axis]} ${part}`),
    ...(epsg ? [`epsg ${epsg}`] : []),
  ];
  const lines = comments.map((comment) => `comment ${comment}\n`);
  return `ply\nformat binary_little_endian 1.0\n${lines.join('')}`;
}

export const plyElement = (name: string, count: number, properties: readonly string[]): string =>
  `element ${name} ${count}\n${properties.map((each) => `property ${each}\n`).join('')}`;
