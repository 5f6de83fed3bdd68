/** A view's settings as plain data: what can be set, what the user typed, and what that means. */
import { InputError } from '@isobit/ir';

export type Field = {
  readonly label: string;
  /** What a message from the library calls it, without the dashes. */
  readonly flag?: string;
  /** It is folded away under this title. */
  readonly group?: string;
  /** A hidden field keeps its initial value. */
  readonly isHidden?: boolean;
  /** Without one it starts blank, which leaves the choice to the job. A ticked box is `yes`. */
  readonly initial?: string;
  /** Shown while it is blank. */
  readonly hint?: string;
} & (
  | { readonly kind: 'text' | 'check' | 'answer' }
  | { readonly kind: 'files'; readonly multiple?: boolean }
  | { readonly kind: 'menu'; readonly choices: readonly string[] }
  | { readonly kind: 'whole' | 'number'; readonly min: number; readonly max?: number }
);

export type Fields = Readonly<Record<string, Field>>;
export type Value = string | readonly File[];
/** Only what the user has set. */
export type Values = Readonly<Record<string, Value>>;

type Blank<F> = F extends { initial: string } ? never : undefined;
type Setting<F> = F extends { kind: 'files' }
  ? readonly File[]
  : F extends { kind: 'check' }
    ? boolean
    : | Blank<F>
      | (F extends { choices: readonly (infer Choice)[] }
          ? Choice
          : F extends { kind: 'answer' }
            ? boolean
            : F extends { kind: 'text' }
              ? string
              : number);

export type Settings<F> = { readonly [K in keyof F]: Setting<F[K]> };

export const ANSWERS = ['yes', 'no'];

/** The user's value, if it suits the field as that now is. */
export function valueOf(field: Field, given: Value | undefined): Value {
  const initial = field.kind === 'files' ? [] : (field.initial ?? '');
  const suits =
    typeof given === typeof initial &&
    (field.kind !== 'menu' || field.choices.includes(given as string));
  return suits && !field.isHidden && given !== '' ? given! : initial;
}

function numberIn(text: string, field: Field & { min: number; max?: number }): number {
  const { label, kind, min, max = Infinity } = field;
  const value = Number(text);
  const isOfKind = kind === 'whole' ? Number.isInteger(value) : Number.isFinite(value);
  if (isOfKind && value >= min && value <= max) return value;
  const range = max === Infinity ? `of at least ${min}` : `from ${min} to ${max}`;
  throw new InputError(
    `${label}: expected a ${kind === 'whole' ? 'whole ' : ''}number ${range}, not "${text}"`,
  );
}

function settingOf(field: Field, value: Value): unknown {
  if (typeof value !== 'string') return value;
  if (field.kind === 'check') return value === 'yes';
  if (value === '') return undefined;
  if (field.kind === 'answer') return value === 'yes';
  return 'min' in field ? numberIn(value, field) : value;
}

/** Throws for a value that means nothing, naming its field. */
export function settingsOf<F extends Fields>(fields: F, values: Values): Settings<F> {
  const entries = Object.entries(fields).map(([key, field]) => [
    key,
    settingOf(field, valueOf(field, values[key])),
  ]);
  return Object.fromEntries(entries);
}
