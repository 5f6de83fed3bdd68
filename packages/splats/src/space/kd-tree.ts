/** Reorders `order[low..high)` so that the entry at `nth` has no greater key before it, nor a less after. */
export function selectNth(
  order: Uint32Array,
  keys: Float32Array | Float64Array,
  stride: number,
  column: number,
  [low, nth, high]: readonly number[],
): void {
  for (let last = high - 1; low < last;) {
    const pivot = keys[stride * order[nth] + column];
    let up = low;
    let down = last;
    while (up <= down) {
      while (keys[stride * order[up] + column] < pivot) up++;
      while (keys[stride * order[down] + column] > pivot) down--;
      if (up > down) break;
      const swapped = order[up];
      order[up++] = order[down];
      order[down--] = swapped;
    }
    if (down < nth) low = up;
    if (nth < up) last = down;
  }
}

export function identityOrder(count: number): Uint32Array {
  const order = new Uint32Array(count);
  for (let k = 0; k < count; k++) order[k] = k;
  return order;
}

/** The axis along which some points, whose x, y and z start each row, spread furthest. */
export function widestAxis(
  points: Float32Array | Float64Array,
  stride: number,
  order: Uint32Array,
  low: number,
  high: number,
): number {
  let widest = 0;
  for (let axis = 0, most = 0; axis < 3; axis++) {
    let least = Infinity;
    let greatest = -Infinity;
    for (let k = low; k < high; k++) {
      const value = points[stride * order[k] + axis];
      if (value < least) least = value;
      if (value > greatest) greatest = value;
    }
    if (greatest - least <= most) continue;
    most = greatest - least;
    widest = axis;
  }
  return widest;
}

const LEAF = 8;

/** Points halved again and again, so that those near in `order` are near in space. */
export class KdTree {
  readonly order: Uint32Array;
  /** The points in that order. */
  readonly #points: Float32Array;
  /** The cut of each node, at the index where its second half starts. */
  readonly #axes: Uint8Array;
  readonly #cuts: Float32Array;
  readonly #middle: (low: number, high: number) => number;

  /** Halves meet at a multiple of `run` where they can, counting from `first`. */
  constructor(rows: Float32Array | Float64Array, stride: number, run = 1, first = 0) {
    const count = rows.length / stride;
    const points = new Float32Array(3 * count);
    for (let k = 0; k < count; k++)
      for (let axis = 0; axis < 3; axis++) points[3 * k + axis] = rows[stride * k + axis];
    const order = (this.order = identityOrder(count));
    this.#axes = new Uint8Array(count);
    this.#cuts = new Float32Array(count);
    this.#middle = (low, high) => {
      const half = (low + high) >>> 1;
      if (run === 1) return half;
      const aligned = Math.round((first + half) / run) * run - first;
      return aligned > low && aligned < high ? aligned : half;
    };
    const split = (low: number, high: number): void => {
      if (high - low <= LEAF) return;
      const middle = this.#middle(low, high);
      const axis = (this.#axes[middle] = widestAxis(points, 3, order, low, high));
      selectNth(order, points, 3, axis, [low, middle, high]);
      this.#cuts[middle] = points[3 * order[middle] + axis];
      split(low, middle);
      split(middle, high);
    };
    split(0, count);
    this.#points = new Float32Array(3 * count);
    for (let k = 0; k < count; k++)
      for (let axis = 0; axis < 3; axis++) this.#points[3 * k + axis] = points[3 * order[k] + axis];
  }

  /** For each row, the `each` nearest others, or -1 where there are too few. */
  neighbours(each: number): Int32Array {
    const [points, axes, cuts, middleOf] = [this.#points, this.#axes, this.#cuts, this.#middle];
    const { order } = this;
    const all = new Int32Array(each * order.length).fill(-1);
    const distances = new Float64Array(each);
    const visit = (self: number, low: number, high: number): void => {
      if (high - low > LEAF) {
        const middle = middleOf(low, high);
        const beyond = points[3 * self + axes[middle]] - cuts[middle];
        const isBelow = beyond < 0 || (beyond === 0 && self < middle);
        visit(self, isBelow ? low : middle, isBelow ? middle : high);
        if (beyond * beyond < distances[each - 1])
          visit(self, isBelow ? middle : low, isBelow ? high : middle);
        return;
      }
      const list = each * order[self];
      for (let other = low; other < high; other++) {
        const x = points[3 * other] - points[3 * self];
        const y = points[3 * other + 1] - points[3 * self + 1];
        const z = points[3 * other + 2] - points[3 * self + 2];
        const distance = x * x + y * y + z * z;
        if (distance >= distances[each - 1] || other === self) continue;
        let place = each - 1;
        for (; place > 0 && distances[place - 1] > distance; place--) {
          distances[place] = distances[place - 1];
          all[list + place] = all[list + place - 1];
        }
        distances[place] = distance;
        all[list + place] = order[other];
      }
    };
    for (let self = 0; self < order.length; self++) {
      distances.fill(Infinity);
      visit(self, 0, order.length);
    }
    return all;
  }
}

/** Copies rows in an order, and gives the part of `into` that has them. */
export function gatherRows(
  rows: Float32Array,
  stride: number,
  order: Uint32Array,
  into: Float32Array = new Float32Array(stride * order.length),
): Float32Array {
  for (let k = 0, to = 0; k < order.length; k++)
    for (let from = stride * order[k], end = from + stride; from < end;) into[to++] = rows[from++];
  return into.subarray(0, stride * order.length);
}
