import { lower } from '@isobit/ir';
import type { Lowerings } from './setting.ts';

export const GPU_LOWERING: Lowerings = { lower };
