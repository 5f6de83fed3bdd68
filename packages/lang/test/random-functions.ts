/**
 * Random functions of exactly rounded operations, each in two texts: one for a kernel, and one for
 * JavaScript that also rounds every float with `Math.fround`. Integers are kept within 32 bits.
 */
import { Dice } from '../../../conformance/src/dice.ts';

/** `‹…›` encloses what JavaScript has to round. */
const forKernel = (text) => text.replaceAll('‹', '(').replaceAll('›', ')');
const forJavaScript = (text) => text.replaceAll('‹', 'Math.fround(').replaceAll('›', ')');

export function randomFunction(seed) {
  const dice = new Dice(seed);
  const any = (...choices) => dice.pick(choices)();
  let names = 0;
  const fresh = (prefix) => prefix + names++;

  /** Any `i32` or `u32`. */
  function word(scope, depth) {
    if (depth <= 0)
      return dice.pick(['n', 'u', 'i', '3', '0', '4000000000', '(-9)', ...scope.counters]);
    const [a, b] = [() => word(scope, depth - 1), () => word(scope, depth - 2)];
    return any(
      () => small(scope, depth),
      () => `(${a()} ${dice.pick(['&', '|', '^', '<<', '>>', '>>>'])} ${b()})`,
      () => `(${a()} ${dice.pick(['+', '-'])} ${b()} ${dice.pick(['| 0', '>>> 0'])})`,
      () => `Math.${dice.pick(['imul', 'min', 'max'])}(${a()}, ${b()})`,
      () => `(Math.${dice.pick(['floor', 'ceil', 'trunc'])}(${a()} / ${b()}) | 0)`,
      () => `(${a()} % ${b()} ${dice.pick(['| 0', '>>> 0'])})`,
      () => `(${float(scope, depth - 1)} ${dice.pick(['| 0', '>>> 0'])})`,
      () => `(${condition(scope, depth - 1)} ? ${a()} : ${b()})`,
      () => `(~${a()})`,
    );
  }

  /** An integer that an f32 holds too. `+ 0` stands in for an integer's lack of a negative zero. */
  function small(scope, depth) {
    if (depth <= 0) return dice.pick(['i', '2', '(-1)', ...scope.integers, ...scope.counters]);
    const inner = () => small(scope, depth - 1);
    return any(
      () => `(${word(scope, depth - 1)} % ${1 + dice.below(50)} + 0)`,
      () => `((u - ${dice.pick(['i', '5', '(u >>> 1)', 'us[0]'])}) % 9 + 0)`,
      () => `((${inner()} ${dice.pick(['+', '-', '*'])} ${inner()}) % 1000 + 0)`,
      () => `Math.${dice.pick(['abs', 'sign'])}(${inner()})`,
      () => `(+${condition(scope, depth - 1)})`,
      () => `[4, -2, 7][${word(scope, depth - 1)} & 1]`,
    );
  }

  function float(scope, depth) {
    if (depth <= 0)
      return dice.pick(['v', 'v', '0.375', '(-2.5)', 'local[1]', 'state.a', ...scope.floats]);
    const inner = () => float(scope, depth - 1);
    const operand = () => (dice.oneIn(4) ? small(scope, depth - 1) : inner());
    const helper = () =>
      scope.helpers.length ? `${dice.pick(scope.helpers)}(${inner()})` : inner();
    return any(
      () => `‹${inner()} ${dice.pick([...'+-*+-*/%'])} ${operand()}›`,
      () => `‹${operand()} ${dice.pick([...'+-*'])} ${inner()}›`,
      () => `Math.${dice.pick(['min', 'max'])}(${inner()}, ${inner()})`,
      () => `Math.${dice.pick(['abs', 'sign', 'floor', 'ceil', 'trunc', 'round'])}(${inner()})`,
      () => `‹Math.sqrt(Math.abs(${inner()}))›`,
      () => `(${condition(scope, depth - 1)} ? ${inner()} : ${inner()})`,
      () => `(${inner()} ${dice.pick(['&&', '||'])} ${inner()})`,
      () => `(x[${small(scope, depth - 1)}] ?? 0.5)`,
      () => `local[${word(scope, depth - 1)} & 3]`,
      () => `(-${inner()})`,
      helper,
    );
  }

  function condition(scope, depth) {
    const comparison = dice.pick(['<', '<=', '>', '>=', '===', '!==']);
    const compared = (side) => () =>
      `(${side(scope, depth - 1)} ${comparison} ${side(scope, depth - 1)})`;
    if (depth <= 0) return any(compared(float), compared(word), compared(small));
    return any(
      compared(float),
      compared(word),
      () =>
        `(${condition(scope, depth - 1)} ${dice.pick(['&&', '||'])} ${condition(scope, depth - 1)})`,
      () =>
        `(!${any(
          () => float(scope, depth - 1),
          () => small(scope, depth - 1),
        )})`,
      () => `(${condition(scope, depth - 1)} && (state.a = ${mixed(scope, 1)}) > 0)`,
    );
  }

  /** A float that depends on the input, so that the host never computes it in 64 bits. */
  const mixed = (scope, depth) => `‹v ${dice.pick([...'+-*'])} ${float(scope, depth)}›`;

  function loop(scope, depth) {
    const [k, label] = [fresh('k'), fresh('loop')];
    const body = () =>
      block(
        { ...scope, counters: [...scope.counters, k], loops: [...scope.loops, label] },
        depth - 1,
      );
    const bound = any(
      () => '3',
      () => (depth < 2 ? '35' : '2'),
      () => `(${word(scope, 1)} & 3)`,
    );
    return any(
      () => `${label}: for (let ${k} = 0; ${k} < ${bound}; ${k}++) ${body()}`,
      () => `${label}: for (let ${k} = ${bound}; ${k} >= -1; ${k} -= 2) ${body()}`,
      () => `${label}: for (const ${k} of [2, 0, 5]) ${body()}`,
      () => `let ${k} = 0; ${label}: while (${k}++ < ${bound}) ${body()}`,
      () => `let ${k} = 0; ${label}: do ${body()} while (++${k} < 3 && ${condition(scope, 0)});`,
    );
  }

  function jump(scope) {
    if (scope.loops.length === 0 || dice.oneIn(4)) return `return ${mixed(scope, 1)};`;
    return `${dice.pick(['break', 'continue'])} ${dice.oneIn(2) ? dice.pick(scope.loops) : ''};`;
  }

  function statement(scope, depth) {
    const declare = (list, prefix, value) => {
      list.push(fresh(prefix));
      return `let ${list.at(-1)} = ${value};`;
    };
    const simple = [
      () => declare(scope.floats, 'f', mixed(scope, 2)),
      () => declare(scope.integers, 'm', small(scope, dice.below(3))),
      () => `${dice.pick(scope.floats)} = ${mixed(scope, 2)};`,
      () => `sum = ‹sum + ${mixed(scope, 1)}›;`,
      () => `${dice.pick(scope.integers)} = ${small(scope, 2)};`,
      () => `${condition(scope, 1)} && count${dice.pick(['++', '--'])};`,
      () => `local[${word(scope, 1)} & 3] = ${mixed(scope, 1)};`,
      () => `[state.a, sum] = [sum, state.a];`,
      () => `if (${condition(scope, 1)}) ${jump(scope)}`,
    ];
    if (depth <= 0 || dice.oneIn(2)) return any(...simple);
    const inner = () => block(scope, depth - 1);
    const arm = (head) => `${head}: ${inner()} ${dice.oneIn(2) ? 'break;' : ''}`;
    return any(
      () => `if (${condition(scope, 2)}) ${inner()} ${dice.oneIn(2) ? `else ${inner()}` : ''}`,
      () => loop(scope, depth),
      () => loop(scope, depth),
      () =>
        `switch (${small(scope, 1)}) { ${['case 0', 'default', 'case 2', 'case -1']
          .filter(() => !dice.oneIn(4))
          .map(arm)
          .join(' ')} }`,
      () => {
        const [name, t] = [fresh('helper'), fresh('t')];
        const within = { ...scope, loops: [], floats: [...scope.floats, t] };
        const text = `const ${name} = (${t}) => { ${block(within, depth - 1)} return ${mixed(within, 1)}; };`;
        scope.helpers.push(name);
        return text;
      },
    );
  }

  function block(outer, depth) {
    const scope = {
      ...outer,
      floats: [...outer.floats],
      integers: [...outer.integers],
      helpers: [...outer.helpers],
    };
    const statements = Array.from({ length: 1 + dice.below(depth + 2) }, () =>
      statement(scope, depth),
    );
    return `{ ${statements.join('\n')} ${depth < 3 && dice.oneIn(8) ? jump(scope) : ''} }`;
  }

  const scope = { floats: ['sum'], integers: ['count'], counters: [], loops: [], helpers: [] };
  const text = `({ v, n, u, i, x, us }) => {
    let [sum, count] = [v, 0];
    const [local, state] = [[v, 1.5, -v, 0.25], { a: v }];
    ${block(scope, 3)}
    return ‹‹‹sum + count› + state.a› + local[i & 3]›;
  }`;
  return { kernel: forKernel(text), javaScript: forJavaScript(text) };
}
