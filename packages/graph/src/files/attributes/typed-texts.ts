import type { Attribute, AttributeType, AttributeValue } from './attribute.ts';

/** What programs write for a value that they lack. */
export const MISSING = /^\s*([-+]?nan|#?n\/?a|<na>|null|none|\\n|[-?.]|)\s*$/i;
const INFINITE = /^[-+]?inf(inity)?$/i;

export interface TextOptions {
  /** What the file says that the values are. They stay text if one does not fit. */
  readonly declared?: AttributeType;
  readonly hasDecimalCommas?: boolean;
}

const INTEGER = /^(0|-?[1-9]\d*)$/;
/** A leading zero or plus makes a postal code or a telephone number, and so stays text. */
const DOUBLE = /^-?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+|[1-9]\d*\.\d+)(e[-+]?\d+)?$/i;
const DECLARED_DOUBLE = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

function fits(text: string, type: AttributeType, isDeclared: boolean): boolean {
  if (type === 'boolean')
    return (isDeclared ? /^(true|false|0|1)$/i : /^(true|false)$/i).test(text);
  if (type === 'integer') return INTEGER.test(text) && (isDeclared || text.length < 16);
  return (isDeclared ? DECLARED_DOUBLE : DOUBLE).test(text) || INFINITE.test(text);
}

function valueOf(text: string, type: AttributeType): AttributeValue | undefined {
  if (type === 'double' && /^nan$/i.test(text)) return NaN;
  if (MISSING.test(text)) return undefined;
  if (type === 'boolean') return /^(true|1)$/i.test(text);
  if (INFINITE.test(text)) return text[0] === '-' ? -Infinity : Infinity;
  return type === 'integer' && !Number.isSafeInteger(Number(text)) ? text : Number(text);
}

/** Gives texts the narrowest type that holds them all, which is found when it is first needed. */
export function typedTexts(
  name: string,
  count: number,
  textAt: (index: number) => string | undefined,
  { declared, hasDecimalCommas }: TextOptions = {},
): Attribute {
  const plain = (text: string): string => (hasDecimalCommas ? text.replace(',', '.') : text).trim();

  function findType(): AttributeType {
    let types: AttributeType[] = declared ? [declared] : ['boolean', 'integer', 'double'];
    if (declared === 'integer') types.push('double');
    if (declared === 'string') return declared;
    for (let index = 0; index < count && types.length > 0; index++) {
      const text = plain(textAt(index) ?? '');
      if (!MISSING.test(text)) types = types.filter((type) => fits(text, type, !!declared));
    }
    const isBlank = types.length === 3;
    return isBlank ? 'string' : (types[0] ?? 'string');
  }

  let type: AttributeType | undefined;
  return {
    name,
    get type() {
      return (type ??= findType());
    },
    at(index) {
      type ??= findType();
      const text = textAt(index);
      return text === undefined || type === 'string' ? text : valueOf(plain(text), type);
    },
  };
}
