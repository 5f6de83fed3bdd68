import type { DeviceBuffer, Engine, Operation } from '@isobit/engine';
import { checkBuffer, checkMatrix, checkSides, SCALARS } from './checks.ts';
import { multiplyByGathers } from './matrix/gathers.ts';
import type { MatmulShape, Multiply } from './matrix/product.ts';
import { multiplyInTasks, TASK_LIMITS } from './matrix/tasks.ts';
import { multiplyInWorkgroups, WORKGROUP_LIMITS } from './matrix/workgroups.ts';
import type { Scalar32 } from './ordering.ts';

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

/** The product of `a`, which is `rows` by `inner`, and `b`, which is `inner` by `columns`. All are stored row by row. */
export function matmul<T extends Scalar32>(
  engine: Engine,
  a: DeviceBuffer<T>,
  b: NoInfer<DeviceBuffer<T>>,
  shape: MatmulShape,
): DeviceBuffer<T> {
  checkBuffer('matmul: a', a, SCALARS);
  checkBuffer('matmul: b', b, [a.type]);
  checkSides('matmul', shape, ['rows', 'inner', 'columns']);
  const { rows, inner, columns } = shape;
  checkMatrix('matmul: a', a, rows, inner);
  checkMatrix('matmul: b', b, inner, columns);
  const multiply = engine.choose(matmulOperation);
  if (rows * inner * columns === 0) return engine.allocate(a.type, rows * columns);
  const entry = (a.type === 'f32' ? 'f32' : 'u32') as 'f32';
  return engine.scope(() =>
    multiply(engine, { a: a.as(entry), b: b.as(entry), rows, inner, columns }).as(a.type),
  );
}
