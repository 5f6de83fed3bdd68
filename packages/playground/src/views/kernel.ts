import type { BackendName, HostArray } from 'isobit';
import { Activity } from '../ui/activity.ts';
import { codeEditor, showCode } from '../ui/code.ts';
import { button, checkbox, labelled, menu, toolbar } from '../ui/controls.ts';
import { badge, element, fill, table, view, type Child } from '../ui/dom.ts';
import {
  agreement,
  BACKEND_TITLES,
  counted,
  digestLabel,
  duration,
  machineLabel,
} from '../ui/results.ts';
import type { KernelRun } from '../worker/kernel.ts';
import { KERNEL_EXAMPLES } from './kernel-examples.ts';

const [TYPING_PAUSE_MS, VALUES_SHOWN] = [500, 4];
const COLUMNS = ['Back end', 'Result', 'Digest', 'Against the first', 'First run', 'Best repeat'];

function differingWords(a: KernelRun, b: KernelRun): number {
  const wordsOf = ({ buffer, byteOffset, length }: HostArray): Uint32Array =>
    new Uint32Array(buffer, byteOffset, length);
  return Object.keys(a.outputs).reduce((total, name) => {
    const [first, second] = [a, b].map(({ outputs }) => wordsOf(outputs[name]));
    return total + first.filter((word, at) => word !== second[at]).length;
  }, 0);
}

function preview([name, values]: [string, HostArray]): HTMLElement {
  // Nine digits tell any two floats apart.
  const shown = [...values.subarray(0, VALUES_SHOWN)].map((value) =>
    values instanceof Float32Array ? Number(Number(value).toPrecision(9)) : value,
  );
  return element(
    'div',
    {},
    element('code', {}, `${name}: ${shown.join(', ')}${values.length > VALUES_SHOWN ? ', …' : ''}`),
  );
}

function rowOf(run: KernelRun, first: KernelRun): Child[] {
  const differing = differingWords(first, run);
  const verdict =
    differing === 0 ? agreement(true) : badge(`differs in ${counted(differing, 'word')}`, 'bad');
  return [
    machineLabel(run.machine),
    element('div', {}, ...Object.entries(run.outputs).map(preview)),
    digestLabel(run.digest),
    run === first ? '—' : verdict,
    duration(run.milliseconds),
    duration(run.bestMilliseconds),
  ];
}

function verdictOn(runs: readonly KernelRun[]): string {
  if (runs.length === 0) throw new Error('No back end could run it.');
  if (runs.length === 1) return 'Only one back end could run it, so there is nothing to compare.';
  const isSame = runs.every(({ digest }) => digest === runs[0].digest);
  return `${runs.length} back ends gave ${isSame ? 'the same' : 'different'} bits. Times run from upload to read-back.`;
}

export function kernelView(): HTMLElement {
  const [activity, results] = [new Activity(), element('div')];
  const shader = element('pre', { className: 'code', ariaLabel: 'Generated shader' });
  let shaders: Record<string, string> = {};
  let timer: ReturnType<typeof setTimeout> | undefined;

  const showShader = (): void => showCode(shader, shaders[language.value] ?? '');
  const update = (backends: readonly BackendName[]): void => {
    clearTimeout(timer);
    fill(results);
    shader.classList.add('stale');
    activity.start('Translating…', async (tasks, progress) => {
      const kernel = await tasks.loadKernel(editor.text, fast.checked);
      shaders = await kernel.translate();
      shader.classList.remove('stale');
      showShader();
      const [runs, rows]: [KernelRun[], Child[][]] = [[], []];
      for (const backend of backends) {
        progress(`Running on ${BACKEND_TITLES[backend]}…`);
        try {
          runs.push(await kernel.run(backend));
          rows.push(rowOf(runs.at(-1)!, runs[0]));
        } catch (error) {
          rows.push([
            machineLabel({ backend }),
            element('span', 'problems', (error as Error).message),
          ]);
        }
        fill(results, table(COLUMNS, rows));
      }
      return backends.length > 0 ? verdictOn(runs) : 'Translated. Run it to compare the back ends.';
    });
  };
  const run = (): void => update(Object.keys(BACKEND_TITLES) as BackendName[]);
  const load = (): void => {
    editor.text = KERNEL_EXAMPLES[example.value];
    run();
  };
  const editor = codeEditor(() => {
    clearTimeout(timer);
    timer = setTimeout(() => update([]), TYPING_PAUSE_MS);
  });
  editor.element.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === 'Enter' && (ctrlKey || metaKey)) run();
  };
  const example = menu(
    Object.fromEntries(Object.keys(KERNEL_EXAMPLES).map((title) => [title, title])),
    load,
  );
  const language = menu({ WGSL: 'WGSL, for WebGPU', GLSL: 'GLSL, for WebGL2' }, showShader);
  const [fastMode, fast] = checkbox('Fast mode', false, run);

  load();
  return view(
    'Kernel editor',
    'Write JavaScript, with all of isobit and fromWgsl in scope, and end with run(kernel, count, arguments). Typed arrays become buffers.',
    toolbar(
      Object.assign(button('Run on every back end', run, 'primary'), { title: 'Ctrl+Enter' }),
      labelled('Example', example),
      labelled('Shader', language),
      fastMode,
    ),
    element('div', 'panes', editor.element, element('div', 'pane', shader)),
    activity.element,
    results,
  );
}
