import type { Untyped } from '../../engines/entrant.ts';
import { tensorFlow } from '../../engines/entrants/tensorflow.ts';
import { timerOn } from '../timer.ts';

Object.assign(window, {
  async openTimer(api: 'cpu' | 'webgl2'): Promise<void> {
    const open = await tensorFlow.load(api);
    await open();
    Object.assign(window, { time: timerOn((window as Untyped).tf) });
  },
});
