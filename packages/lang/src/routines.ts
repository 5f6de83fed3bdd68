/** A `fn` returns one value of the IR, which would lose what is known of that number. */
import { construct, currentTrace, type Value } from '@isobit/ir';
import { formOf, isValue, withFacts, type Form, type Word } from './facts.ts';
import { flagValue } from './flags.ts';
import { inForm, negativeOf, wordOf } from './integers.ts';

type Routine = (...args: unknown[]) => Value<'u32x2'>;

/** Calls what `declare` makes of `body`. A `wide` comes back as its word and its sign. */
export function keepingForm(body: Routine, declare: (body: Routine) => Routine): Routine {
  let form: Form | undefined;
  const traced: Routine = (...parameters) => {
    const result = body(...parameters);
    form = isValue(result) ? formOf(result) : undefined;
    if (form !== 'wide') return result;
    return construct('u32x2', [wordOf(result), flagValue(negativeOf(result)).to('u32')]);
  };
  // The builder reads a body's text for mistakes.
  traced.toString = () => String(body);
  const routine = declare(traced);
  return (...args) => {
    const result = routine(...args);
    if (form !== 'wide') return form ? withFacts(result, { form }) : result;
    const trace = currentTrace();
    const firstId = trace.nextId;
    const joined = inForm(form, result.x as Word, result.y.ne(0));
    for (let id = firstId; id < trace.nextId; id++) trace.incidental.add(id);
    return joined as Value<'u32x2'>;
  };
}
