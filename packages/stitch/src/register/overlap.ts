/** Normalised cross-correlation of two strips of features, by direct sums over their overlap. */
import type { DeviceBuffer, Engine } from '@isobit/engine';
import {
  f32,
  f32x4,
  input,
  kernel,
  output,
  range,
  select,
  u32,
  u32x4,
  uniform,
  variable,
  variants,
  when,
} from '@isobit/ir';

/** The last lines of a pair's first tile, and as many first lines of its second. */
export interface Strips {
  readonly first: DeviceBuffer<'f32'>;
  readonly second: DeviceBuffer<'f32'>;
  readonly lines: number;
  readonly seam: number;
}

/** The tiles share `overlap` lines, and the second is moved by `slide` along the seam. */
export interface Offset {
  readonly overlap: number;
  readonly slide: number;
}

export interface Probe extends Offset {
  /** Looks only at one of so many equal parts of the seam. */
  readonly part?: readonly [index: number, count: number];
}

const sumLines = variants(() =>
  kernel(
    'stitchOverlap',
    {
      lines: uniform(u32),
      seam: uniform(u32),
      probes: input(u32x4),
      first: input(f32),
      second: input(f32),
      sums: output(f32x4),
    },
    ({ lines, seam, probes, first, second, sums }, index) => {
      const [firstStart, secondStart, overlap, length] = probes.at(index.div(lines)).lanes();
      const line = index.rem(lines).named('line');
      when(line.lt(overlap), () => {
        const totals = ['cross', 'firstEnergy', 'secondEnergy'].map((name) =>
          variable(f32x4(0), name),
        );
        const [firstLine, secondLine] = [firstStart, secondStart].map((at) =>
          at.add(line.mul(seam)),
        );
        const addFour = (place: typeof line): void => {
          const isInside = u32x4(0, 1, 2, 3).add(place).lt(length);
          const a = select(isInside, first.vectorAt(firstLine.add(place), 4), 0);
          const b = select(isInside, second.vectorAt(secondLine.add(place), 4), 0);
          [a.mul(b), a.mul(a), b.mul(b)].forEach((term, at) =>
            totals[at].set(totals[at].add(term)),
          );
        };
        range(0, length, addFour, { step: 4 });
        const [cross, a, b] = totals.map(({ x, y, z, w }) => x.add(y).add(z.add(w)));
        sums.set(f32x4(cross, a, b, 0));
      });
    },
  ),
);

/** Four numbers for each of `lines` lines of each probe: Σab, Σa², Σb² and zero. */
function sumsOf(
  engine: Engine,
  strips: Strips,
  probes: readonly Probe[],
  lines: number,
): Promise<Float32Array> {
  const { first, second, seam } = strips;
  const words = probes.flatMap(({ overlap, slide, part: [index, count] = [0, 1] }) => {
    const shared = Math.max(seam - Math.abs(slide), 0);
    const [from, to] = [index, index + 1].map((at) => Math.floor((at * shared) / count));
    const firstStart = (strips.lines - overlap) * seam + Math.max(slide, 0) + from;
    return [firstStart, Math.max(-slide, 0) + from, overlap, to - from];
  });
  return engine.scope(() => {
    const args = {
      lines,
      seam,
      first,
      second,
      probes: engine.buffer(Uint32Array.from(words), u32x4),
    };
    return [engine.run(sumLines(), probes.length * lines, args).sums.read()];
  })[0];
}

/** From -1 to 1 for each probe, and 0 where either side is flat. */
export async function correlations(
  engine: Engine,
  strips: Strips,
  probes: readonly Probe[],
): Promise<number[]> {
  if (probes.length === 0) return [];
  const lines = Math.max(...probes.map(({ overlap }) => overlap));
  const sums = await sumsOf(engine, strips, probes, lines);
  return probes.map(({ overlap }, probe) => {
    let [cross, a, b] = [0, 0, 0];
    for (let at = 4 * probe * lines; at < 4 * (probe * lines + overlap); at += 4) {
      cross += sums[at];
      a += sums[at + 1];
      b += sums[at + 2];
    }
    return a * b > 0 ? Math.min(cross / Math.sqrt(a * b), 1) : 0;
  });
}

/** For each overlap from zero up, √(Σa²·Σb²) over the whole of its lines. */
export async function normsByOverlap(engine: Engine, strips: Strips): Promise<number[]> {
  const { lines } = strips;
  const sums = await sumsOf(engine, strips, [{ overlap: lines, slide: 0 }], lines);
  const norms = [0];
  for (let overlap = 1, a = 0, b = 0; overlap <= lines; overlap++) {
    a += sums[4 * (lines - overlap) + 1];
    b += sums[4 * (overlap - 1) + 2];
    norms.push(Math.sqrt(a * b));
  }
  return norms;
}
