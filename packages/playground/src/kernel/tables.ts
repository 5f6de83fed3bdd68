/** A buffer's memory as rows and columns of numbers, each in its own type. */
import { dtypeOf, type Scalar } from '@isobit/io/run/dtypes';
import {
  bytesOf,
  fromBits,
  lanesOf,
  leavesIn,
  scalarOf,
  scalarsIn,
  toBits,
  type Shape,
} from '@isobit/ir';
import { NPY_TYPES, type NpyData } from '@isobit/npy';
import type { HostArray } from 'isobit';

type Numeric = number | bigint;

export interface Column {
  readonly name: string;
  readonly scalar: Scalar;
  get(row: number): Numeric;
  set(row: number, value: Numeric): void;
}

export interface Table {
  readonly name: string;
  readonly rows: number;
  readonly columns: readonly Column[];
}

/** A table's numbers, in a form that can leave the worker. */
export interface Sheet extends Omit<Table, 'columns'> {
  readonly columns: readonly (Pick<Column, 'name' | 'scalar'> & { readonly values: NpyData })[];
}

/** `start` and `stride` are in bytes. */
type Access = (scalar: Scalar, start: number, stride: number) => Pick<Column, 'get' | 'set'>;

function accessTo(values: HostArray, listsHalves: boolean): Access {
  return (scalar, start, stride) => {
    const size = bytesOf(scalar);
    const Holder = scalar === 'f16' ? Uint16Array : NPY_TYPES[dtypeOf(scalar)].Holder;
    const cells: Record<number, Numeric> = listsHalves
      ? values
      : new (Holder as Uint16ArrayConstructor)(
          values.buffer,
          values.byteOffset,
          Math.floor(values.byteLength / size),
        );
    const isBits = scalar === 'f16' && !listsHalves;
    return {
      get(row) {
        const cell = cells[(start + row * stride) / size];
        return isBits ? fromBits('f16', cell as number) : cell;
      },
      set(row, value) {
        const cell = /[iu]64/.test(scalar) ? BigInt(value) : Number(value);
        cells[(start + row * stride) / size] = isBits ? toBits('f16', cell as number) : cell;
      },
    };
  };
}

const isArray = (shape: Shape): boolean => typeof shape !== 'string' && 'element' in shape;

/** A row for each element of an array. Each array in a struct is a table, and its other members share one. */
export function tablesOf(name: string, whole: Shape, values: HostArray): Table[] {
  // Where there is no Float16Array, a buffer of halves is a list of floats.
  const listsHalves = values instanceof Float32Array && String(scalarsIn(whole)) === 'f16';
  const access = accessTo(values, listsHalves);
  const words = listsHalves ? values.length / 2 : values.byteLength / 4;
  const columnsOf = (element: Shape, start: number, stride: number): Column[] =>
    leavesIn(element, '', start).flatMap(({ path, type, offset }) =>
      Array.from({ length: lanesOf(type) }, (_, lane) => {
        const scalar = scalarOf(type);
        const label = `${path}${lanesOf(type) > 1 ? `.${'xyzw'[lane]}` : ''}`.slice(1);
        return {
          name: label || 'value',
          scalar,
          ...access(scalar, 4 * offset + lane * bytesOf(scalar), 4 * stride),
        };
      }),
    );
  function tablesIn(path: string, shape: Shape, start: number): Table[] {
    if (typeof shape === 'string')
      return [{ name: path, rows: 1, columns: columnsOf(shape, start, 0) }];
    if ('element' in shape) {
      const room = Math.max(Math.floor((words - start) / shape.stride), 0);
      const rows = Math.min(shape.length || Infinity, room);
      return [{ name: path, rows, columns: columnsOf(shape.element, start, shape.stride) }];
    }
    const members = shape.members.filter((member) => !isArray(member.shape));
    const head = { name: path, rows: 1, columns: columnsOf({ ...shape, members }, start, 0) };
    const arrays = shape.members
      .filter((member) => isArray(member.shape))
      .flatMap((member) => tablesIn(`${path}.${member.name}`, member.shape, start + member.offset));
    return members.length > 0 ? [head, ...arrays] : arrays;
  }
  return tablesIn(name, whole, 0);
}

export function sheetOf({ name, rows, columns }: Table): Sheet {
  return {
    name,
    rows,
    columns: columns.map((column) => {
      const values = new NPY_TYPES[dtypeOf(column.scalar)].Holder(rows);
      for (let row = 0; row < rows; row++) values[row] = column.get(row);
      return { name: column.name, scalar: column.scalar, values };
    }),
  };
}
