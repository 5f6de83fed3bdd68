/**
 * The bytes of precompiled kernels: a line of JSON that says where each record is, and then the
 * records. A record is a line of JSON and its modules, and is read only when it is asked for.
 */
import { InputError } from '@isobit/ir';
import { joined } from '../digest.ts';
import { BUILD } from './build.ts';
import { checksumOf, fingerprintOf } from './fingerprint.ts';

const FORMAT = 'isobit precompiled kernels';
const LINE_END = 10;

export interface ArchiveRecord<T> {
  readonly data: T;
  readonly modules: readonly Uint8Array<ArrayBuffer>[];
}

interface Index {
  readonly format: string;
  readonly build: string;
  readonly checksum: string;
  /** The kernels' names, which spare any other kernel the search. */
  readonly names: readonly string[];
  readonly starts: Readonly<Record<string, number>>;
}

const lineOf = (data: unknown): Uint8Array => new TextEncoder().encode(`${JSON.stringify(data)}\n`);

function readLine<T>(bytes: Uint8Array): [data: T, length: number] {
  const length = bytes.indexOf(LINE_END) + 1;
  return [JSON.parse(new TextDecoder().decode(bytes.subarray(0, length))), length];
}

export function writeArchive(
  names: Iterable<string>,
  records: ReadonlyMap<string, ArchiveRecord<unknown>>,
): Uint8Array<ArrayBuffer> {
  const starts: Record<string, number> = {};
  let length = 0;
  const parts = [...records].map(([key, { data, modules }]) => {
    const part = joined([lineOf([data, modules.map((module) => module.length)]), ...modules]);
    starts[key] = length;
    length += part.length;
    return part;
  });
  const body = joined(parts);
  const checksum = checksumOf(body) + fingerprintOf(starts);
  const index = { format: FORMAT, build: BUILD, checksum, names: [...names], starts };
  return joined([lineOf(index satisfies Index), body]);
}

export class Archive {
  readonly names: ReadonlySet<string>;
  readonly #index: Index;
  readonly #body: Uint8Array<ArrayBuffer>;

  constructor(bytes: Uint8Array<ArrayBuffer>) {
    const start = lineOf({ format: FORMAT }).subarray(0, -2);
    if (!start.every((byte, position) => bytes[position] === byte))
      throw new InputError('these bytes are not what precompile() gave');
    try {
      const [index, length] = readLine<Index>(bytes);
      [this.#index, this.#body, this.names] = [index, bytes.subarray(length), new Set(index.names)];
    } catch (cause) {
      throw damage(cause);
    }
  }

  get isCurrent(): boolean {
    return this.#index.build === BUILD;
  }

  /** Reads every byte. */
  check(): void {
    const { checksum, starts } = this.#index;
    if (checksumOf(this.#body) + fingerprintOf(starts) !== checksum) throw damage();
  }

  record<T>(key: string): ArchiveRecord<T> | undefined {
    let start = this.#index.starts[key];
    if (start === undefined) return undefined;
    const [[data, sizes], length] = readLine<[T, number[]]>(this.#body.subarray(start));
    start += length;
    return { data, modules: sizes.map((size) => this.#body.subarray(start, (start += size))) };
  }
}

const damage = (cause?: unknown): InputError =>
  new InputError('these precompiled kernels are damaged: make them again', { cause });
