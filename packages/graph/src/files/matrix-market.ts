import {
  forEachLine,
  HASH,
  PERCENT,
  plural,
  Problem,
  type Fields,
  type Input,
} from '@isobit/tables';
import { countAt, nodeAt, weightAt } from './counted-fields.ts';
import { EdgeBuffer } from './edge-buffer.ts';
import { MAX_EDGES, MAX_NODES } from './limits.ts';
import { nodesNumberedFromOne } from './node-ids.ts';
import { wrongCount } from './problem.ts';
import { twoModeNodes } from './two-mode.ts';
import { NO_ATTRIBUTES, type NamedGraph, type ReadGraphOptions } from './types.ts';

const BANNER =
  /^%%? ?matrixmarket matrix (coordinate|array) (real|double|integer|unsigned-integer|pattern|complex) (general|symmetric|skew-symmetric|hermitian)$/;
const EXPECTED_BANNER = 'a banner such as "%%MatrixMarket matrix coordinate real general"';

interface Banner {
  readonly dense: boolean;
  /** How many numbers make one entry's value. */
  readonly values: number;
  readonly symmetry: string;
}

export async function readMatrixMarket(
  input: Input,
  options: ReadGraphOptions,
): Promise<NamedGraph> {
  const useWeights = options.weight !== false;
  let banner: Banner | undefined;
  let matrix: Matrix | undefined;
  const lines = await forEachLine(input.chunks, (fields) => {
    if (fields.count === 0) return;
    const first = fields.firstByte();
    if (first === PERCENT || first === HASH) {
      if (!banner && /^%%? ?matrixmarket/i.test(fields.text(0) + fields.text(1))) {
        banner = parseBanner(fields, useWeights);
      }
    } else if (matrix) matrix.addEntry(fields);
    else if (banner) matrix = new Matrix(banner, fields, useWeights, options.twoMode);
    else throw fields.unexpected(`${EXPECTED_BANNER} (--format reads another format)`);
  });
  if (!matrix) {
    throw new Problem(
      `the file ends before ${banner ? 'the matrix size' : EXPECTED_BANNER}`,
      lines,
    );
  }
  return matrix.finish(lines);
}

function parseBanner(fields: Fields, useWeights: boolean): Banner {
  const [, layout, field, symmetry] = BANNER.exec(fields.texts().join(' ').toLowerCase()) ?? [];
  if (!layout || (layout === 'array' && field === 'pattern'))
    throw fields.unexpected(EXPECTED_BANNER);
  if (field === 'complex' && useWeights) {
    throw new Problem(
      'complex values cannot be weights; --no-weight reads the pattern',
      fields.line,
    );
  }
  const values = field === 'pattern' ? 0 : field === 'complex' ? 2 : 1;
  return { dense: layout === 'array', values, symmetry };
}

const idOf = (index: number): string => String(index + 1);

class Matrix {
  private readonly banner: Banner;
  private readonly size: number;
  private readonly columns: number;
  /** The node of the first column, which follows the rows' nodes in a two-mode graph. */
  private readonly firstColumn: number;
  private readonly declared: number;
  private readonly weighted: boolean;
  private readonly edges: EdgeBuffer;
  private entries = 0;
  /** Where a dense matrix's next value goes. */
  private row: number;
  private column = 0;

  constructor(banner: Banner, sizeLine: Fields, useWeights: boolean, twoMode = false) {
    if (sizeLine.count !== (banner.dense ? 2 : 3)) {
      throw sizeLine.unexpected(`the size as "rows columns${banner.dense ? '' : ' entries'}"`);
    }
    this.banner = banner;
    this.size = countAt(sizeLine, 0, 'rows', MAX_NODES);
    this.columns = countAt(sizeLine, 1, 'columns', MAX_NODES);
    this.firstColumn = twoMode ? this.size : 0;
    if (twoMode && banner.symmetry !== 'general')
      throw new Problem('--two-mode does not apply to a symmetric matrix');
    if (!twoMode && this.columns !== this.size) {
      throw sizeLine.unexpected(
        'a square matrix (--two-mode makes rows and columns different nodes)',
      );
    }
    this.row = this.firstRow(0);
    const side = this.size - this.row;
    if (!banner.dense) this.declared = countAt(sizeLine, 2, 'entries', MAX_EDGES);
    else
      this.declared = banner.symmetry === 'general' ? side * this.columns : (side * (side + 1)) / 2;
    this.weighted = useWeights && banner.values > 0;
    this.edges = new EdgeBuffer(this.weighted);
  }

  addEntry(fields: Fields): void {
    const { dense, values } = this.banner;
    if (++this.entries > this.declared) {
      throw new Problem(
        `more entries than the ${this.declared} that the header declares`,
        fields.line,
      );
    }
    if (fields.count !== (dense ? 0 : 2) + values) {
      const names = [
        ...(dense ? [] : ['row', 'column']),
        ...['value', 'imaginary'].slice(0, values),
      ];
      throw fields.unexpected(`an entry as "${names.join(' ')}"`);
    }
    if (dense) return this.addDenseEntry(fields);
    const weight = this.weighted ? weightAt(fields, 2) : 1;
    this.edges.add(
      nodeAt(fields, 0, this.size),
      this.firstColumn + nodeAt(fields, 1, this.columns),
      weight,
    );
  }

  finish(lastLine: number): NamedGraph {
    const { entries, edges } = this;
    if (entries < this.declared) throw wrongCount('entries', this.declared, entries, lastLine);
    const zeros = entries - edges.count;
    return {
      ...NO_ATTRIBUTES,
      ...(this.firstColumn > 0
        ? twoModeNodes(
            { name: 'row', count: this.size, idOf },
            { name: 'column', count: this.columns, idOf },
            true,
          )
        : nodesNumberedFromOne(this.size)),
      ...edges.finish(),
      directed: this.banner.symmetry === 'general' && this.firstColumn === 0,
      symmetry: this.banner.symmetry === 'general' ? 'none' : 'one-triangle',
      notes: zeros > 0 ? [`took ${plural(zeros, 'zero')} of the dense matrix as no edge`] : [],
    };
  }

  private addDenseEntry(fields: Fields): void {
    const value = weightAt(fields, 0);
    if (value !== 0 || (fields.count === 2 && weightAt(fields, 1) !== 0)) {
      this.edges.add(this.row, this.firstColumn + this.column, value);
    }
    if (++this.row === this.size) this.row = this.firstRow(++this.column);
  }

  /** A dense matrix is stored by columns, and a symmetric one only from the diagonal down. */
  private firstRow(column: number): number {
    if (this.banner.symmetry === 'general') return 0;
    return this.banner.symmetry === 'skew-symmetric' ? column + 1 : column;
  }
}
