import type { DeviceBuffer, Engine, Operation } from '@isobit/engine';
import { checkBuffer, checkMatrix, checkScalars, checkSides } from './checks.ts';
import { multiplyByGathers } from './matrix/gathers.ts';
import type { MatmulShape, Multiply } from './matrix/product.ts';
import { multiplyInTasks, TASK_LIMITS } from './matrix/tasks.ts';
import { multiplyInWorkgroups, WORKGROUP_LIMITS } from './matrix/workgroups.ts';
import { unsignedOf, type NumericScalar } from './ordering.ts';
import { converted, summedType, type Summed } from './widening.ts';

export const matmulOperation: Operation<Multiply> = {
  name: 'matmul',
  strategies: [
    {
      name: 'tasks',
      needs: ['tasks', 'workgroups', 'stores'],
      limits: TASK_LIMITS,
      run: multiplyInTasks,
    },
    {
      name: 'workgroups',
      needs: ['workgroups', 'stores'],
      limits: WORKGROUP_LIMITS,
      run: multiplyInWorkgroups,
    },
    { name: 'gathers', needs: [], run: multiplyByGathers },
  ],
};

/**
 * The product of `a`, which is `rows` by `inner`, and `b`, which is `inner` by `columns`. All are
 * stored row by row. Integers of 32 or 64 bits wrap. For two long vectors, `dot` is better.
 */
export function matmul<T extends NumericScalar>(
  engine: Engine,
  a: DeviceBuffer<T>,
  b: NoInfer<DeviceBuffer<T>>,
  shape: MatmulShape,
): DeviceBuffer<Summed<T>> {
  checkScalars('matmul: a', a);
  checkBuffer('matmul: b', b, [a.type]);
  checkSides('matmul', shape, ['rows', 'inner', 'columns']);
  const { rows, inner, columns } = shape;
  checkMatrix('matmul: a', a, rows, inner);
  checkMatrix('matmul: b', b, inner, columns);
  const multiply = engine.choose(matmulOperation);
  const type = summedType(a.type) as Summed<T>;
  if (rows * inner * columns === 0) return engine.allocate(type, rows * columns);
  const entry = (type[0] === 'f' ? type : unsignedOf(type)) as 'f32';
  return engine.scope(() => {
    const [left, right] = [a, b].map((factor) => converted(engine, factor, type).as(entry));
    return multiply(engine, { a: left, b: right, rows, inner, columns }).as(type);
  });
}
