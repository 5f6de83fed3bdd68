/**
 * Reads a body's JavaScript for kernel values that it tests or drops. The text may be minified and
 * is not parsed, so a name that is bound twice is left alone, and the trace must bear a finding out.
 */

/** A kernel value as the text spells it, such as `flags.at(i).and(1)`. */
export interface Mention {
  readonly text: string;
  /** Which of the body's parameters this is, if it is one as it stands. */
  readonly position?: number;
  /** The path among a kernel's handles, if nothing is called on it. */
  readonly path?: string;
  /** The last method that made it. */
  readonly method?: string;
}

type Origin = Omit<Mention, 'text'>;

const NAME = /[A-Za-z_$][\w$]*/g;
const COMMENT_OR_STRING = /\/\/.*|\/\*[^]*?\*\/|(['"`])(?:\\.|(?!\1)[^\\])*\1/g;
/** How a bundler calls what a module imports. */
const IMPORTED = /\(0, ?[\w$]+\.(\w+)\)(?=\()/g;
const BINDING =
  /\([^()]*\)\s*(?:=>|\{)|[\w$]+\s*=>|(?<![.\w$])[\w$]+\s*(?:=(?![=>])|\b(?:of|in)\b)|[[{][^;=()]*[\]}]\s*(?:=(?![=>])|of\b)/g;
const MAKERS = new Set(['variable', 'f32', 'i32', 'u32', 'f64', 'i64', 'u64']);
/** These give JavaScript's own values. */
const HOST_MEMBERS = new Set(['type', 'lanes', 'columns', 'hasOwnProperty']);
const PURE_METHOD =
  /^(?:add|sub|mul|div|rem|min|max|clamp|neg|abs|sqrt|floor|ceil|trunc|round|and|or|xor|not|sh[lr])$/;
/** More than enough characters to see what stands beside a value. */
const CONTEXT = 200;

/** The place after the bracket that closes the one at `open`. */
function pastBracket(code: string, open: number): number {
  let [at, depth] = [open, 0];
  do depth += Number(code[at] === '(') - Number(code[at] === ')');
  while (++at < code.length && depth > 0);
  return at;
}

/** Follows members and calls from `start`. */
function follow(code: string, start: number, from: Origin): { end: number; origin?: Origin } {
  const member = /\s*\.([\w$]+)/y;
  let [end, origin] = [code[start] === '(' ? pastBracket(code, start) : start, from];
  for (let name; (member.lastIndex = end), (name = member.exec(code)?.[1]);) {
    end = member.lastIndex;
    if (HOST_MEMBERS.has(name)) return { end };
    if (code[end] === '(') [end, origin] = [pastBracket(code, end), { method: name }];
    else if (origin.path !== undefined)
      origin = { path: origin.path ? `${origin.path}.${name}` : name };
    else origin = { method: 'lane' };
  }
  return { end, origin };
}

/** The names of the body's parameters, and where their list ends. */
function parametersIn(code: string, isKernel: boolean): [Map<string, Origin>, number] {
  const lone = /^[\w$]+(?=\s*=>)/.exec(code)?.[0];
  const open = code.indexOf('(');
  const end = lone?.length ?? pastBracket(code, open);
  const list = lone ?? code.slice(open + 1, end - 1);
  const origins = new Map<string, Origin>();
  (list.match(/\{[^]*\}|[^,\s][^,]*/g) ?? []).forEach((parameter, position) => {
    if (/^[\w$]+\s*$/.test(parameter))
      origins.set(parameter.trim(), isKernel && position === 0 ? { path: '' } : { position });
    else if (/^\{[^{]*$/.test(parameter))
      for (const [, path, alias] of parameter.matchAll(/[{,]\s*([\w$]+)(?:\s*:\s*([\w$]+))?/g))
        origins.set(alias ?? path, { path });
  });
  return [origins, end];
}

function timesBound(code: string): Map<string, number> {
  const times = new Map<string, number>();
  for (const { 0: binding, index } of code.matchAll(BINDING)) {
    if (/\b(?:if|while)\s*$/.test(code.slice(Math.max(index - 8, 0), index))) continue;
    for (const name of binding.match(NAME) ?? []) times.set(name, (times.get(name) ?? 0) + 1);
  }
  return times;
}

const isTested = (before: string, after: string): boolean =>
  (before.endsWith('!') && !/^\s*(?:\?\.|\[)/.test(after)) ||
  (/\b(?:if|while)\s*\((?:[^()]*&&)?$/.test(before) && /^\s*\)/.test(after)) ||
  (!/(?:==|!=|\btypeof|\bin)$/.test(before) && /^\s*(?:\?[^.?]|&&)/.test(after));

const isStatement = (before: string, gap: string, after: string): boolean =>
  (/[;{}]$/.test(before) || (/[\w)\]]$/.test(before) && gap.includes('\n'))) &&
  /^\s*(?:[;}]|\n\s*[\w$])/.test(after);

/** The values that JavaScript tests, and the results that a statement makes and drops. */
export function mentionsIn(
  source: string,
  isKernel: boolean,
): Record<'tested' | 'dropped', Mention[]> {
  const whole = source.replace(COMMENT_OR_STRING, (_, quote) => (quote ? "''" : ''));
  const [origins, bodyStart] = parametersIn(whole, isKernel);
  const code = whole.slice(bodyStart).replace(IMPORTED, '$1');
  const bound = timesBound(code);
  for (const name of bound.keys()) origins.delete(name);

  const [tested, dropped]: Mention[][] = [[], []];
  for (const { 0: name, index } of code.matchAll(NAME)) {
    const start = index + name.length;
    const isMaker = MAKERS.has(name) && code[start] === '(';
    const from = isMaker ? { method: name } : origins.get(name);
    if (!from) continue;
    const lead = code.slice(Math.max(index - CONTEXT, 0), index);
    const before = lead.trimEnd();
    const { end, origin } = follow(code, start, from);
    if (!origin || before.endsWith('.')) continue;
    const after = code.slice(end, end + CONTEXT);
    const mention = { ...origin, text: code.slice(index, end).replace(/\s+/g, ' ') };
    const named = /(?<![.\w$])([\w$]+)\s*=$/.exec(before)?.[1];
    if (isTested(before, after)) tested.push(mention);
    else if (named && bound.get(named) === 1 && /^\s*(?:[;,]|\n\s*[\w$])/.test(after))
      origins.set(named, origin);
    else if (
      PURE_METHOD.test(origin.method ?? '') &&
      isStatement(before, lead.slice(before.length), after)
    )
      dropped.push(mention);
  }
  return { tested, dropped };
}
