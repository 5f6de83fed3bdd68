import golden from '../../golden/wide.json' with { type: 'json' };
import type { Area } from '../suite/case.ts';
import { SHARING_CASES } from './wide/shared-memory.ts';
import { tableCase } from './wide/table.ts';

export const wide: Area = {
  name: 'wide',
  golden,
  skipsVariants: true,
  cases: () => [
    ...(['f64', 'i64', 'u64'] as const).flatMap((scalar) =>
      ([1, 2] as const).map((arity) => tableCase({ scalar, arity, lanes: 1, randomRows: 40 })),
    ),
    ...(['f32', 'i32', 'u32'] as const).map((scalar) =>
      tableCase({ scalar, arity: 1, lanes: 3, randomRows: 12 }),
    ),
    ...SHARING_CASES,
  ],
};
