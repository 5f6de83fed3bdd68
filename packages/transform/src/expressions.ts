/** Rewrites operators, members and calls as calls of the run-time support. */
import type {
  AssignmentExpression,
  BinaryExpression,
  CallExpression,
  LogicalExpression,
  MemberExpression,
  Node,
  ObjectProperty,
  OptionalCallExpression,
  OptionalMemberExpression,
  UnaryExpression,
} from '@babel/types';
import { code, listOf, type Code } from './source.ts';
import { isCoverageCounter, isFunction, vectorIn, withoutTypes } from './syntax.ts';
import { verbatim, type Use, type Writer } from './writer.ts';

type Member = MemberExpression | OptionalMemberExpression;
type Call = CallExpression | OptionalCallExpression;

const isMember = (node: Node): node is Member => node.type.endsWith('MemberExpression');

/** `super.a` and `a.#b` mean nothing outside their own syntax. */
const isSealed = ({ object, property }: Member): boolean =>
  object.type === 'Super' || property.type === 'PrivateName';

export function rewriteExpression(writer: Writer, given: Node, use: Use): Code {
  const node = withoutTypes(given);
  const value = (child: Node): Code => writer.expression(child);
  if (isCoverageCounter(node)) return verbatim(node);
  if (isFunction(node)) return writer.function(node);
  switch (node.type) {
    case 'Identifier': {
      const cell = writer.cellOf(node);
      return cell ? [{ at: node.start! }, `${cell}.value`] : verbatim(node);
    }
    case 'BinaryExpression':
      if (node.operator === 'instanceof' || node.operator === 'in') return writer.copy(node);
      return (
        typeTest(writer, node) ??
        writer.call('binary', node, `"${node.operator}"`, value(node.left), value(node.right))
      );
    case 'UnaryExpression':
      return unary(writer, node);
    case 'UpdateExpression': {
      const gives = use === 'effect' ? 'nothing' : node.prefix ? 'new' : 'old';
      const [place, operator] = [placeOf(writer, node.argument), `"${node.operator[0]}"`];
      return writer.call('update', node, place, operator, '() => 1', `"${gives}"`, 'true');
    }
    case 'AssignmentExpression':
      return assignment(writer, node, use);
    case 'LogicalExpression':
      return logical(writer, node, use);
    case 'ConditionalExpression': {
      const arms = [node.consequent, node.alternate].map((arm) => lazy(writer, arm, use));
      return writer.call('choose', node, writer.expression(node.test, 'test'), ...arms);
    }
    case 'SequenceExpression': {
      const last = node.expressions.at(-1);
      const parts = node.expressions.map((e) => writer.expression(e, e === last ? use : 'effect'));
      return code`(${listOf(parts)})`;
    }
    case 'MemberExpression':
    case 'OptionalMemberExpression':
    case 'CallExpression':
    case 'OptionalCallExpression':
      return chain(writer, node, use, (whole) => whole);
    case 'NewExpression':
      return writer.call('construct', node, value(node.callee), argumentsOf(writer, node));
    case 'ArrayExpression':
    case 'ObjectExpression':
      return writer.call('own', node, writer.copy(node));
    case 'ObjectProperty':
      return property(writer, node, value);
    case 'TemplateLiteral':
      return writer.copy(node, (part) =>
        part.type === 'TemplateElement' ? verbatim(part) : writer.call('text', part, value(part)),
      );
    case 'TaggedTemplateExpression':
      return writer.call(
        'call',
        node,
        value(node.tag),
        code`((...all) => all)${writer.copy(node.quasi)}`,
      );
    case 'ClassExpression':
    case 'ClassDeclaration':
      return writer.refuse(node, 'declare this class outside the function, and mark its methods');
    default:
      return writer.copy(node);
  }
}

/** A function that evaluates `node`, and gives only as much of it as `use` needs. */
export function lazy(writer: Writer, node: Node, use: Use = 'value'): Code {
  const rewritten = writer.expression(node, use);
  if (use === 'test') return code`() => ${writer.call('truth', node, rewritten)}`;
  return use === 'effect' ? code`() => void (${rewritten})` : code`() => (${rewritten})`;
}

function logical(writer: Writer, node: LogicalExpression, use: Use): Code {
  const { operator, left } = node;
  const right = lazy(writer, node.right, use);
  if (use === 'value' || operator === '??') {
    const name = use === 'effect' ? 'logicalEffect' : 'logical';
    return writer.call(name, node, `"${operator}"`, writer.expression(left), right);
  }
  const skipped = `() => ${use === 'effect' ? 'void 0' : operator === '||'}`;
  const arms = operator === '&&' ? [right, skipped] : [skipped, right];
  return writer.call('choose', node, writer.expression(left, 'test'), ...arms);
}

/** `typeof a === 'undefined'` and its like, which a kernel value may decide. Minifiers write `> 'u'`. */
function typeTest(writer: Writer, node: BinaryExpression): Code | undefined {
  const { operator } = node;
  const isEquality = /^[=!]=/.test(operator);
  const [test, name] =
    node.left.type === 'StringLiteral' && isEquality
      ? [node.right, node.left]
      : [node.left, node.right];
  if (
    test.type !== 'UnaryExpression' ||
    test.operator !== 'typeof' ||
    name.type !== 'StringLiteral'
  )
    return undefined;
  const argument = withoutTypes(test.argument);
  if (argument.type === 'Identifier' && !writer.bindings.of.has(argument)) return undefined;
  if (!isEquality && !(name.value === 'u' && /^[<>]$/.test(operator))) return undefined;
  const type = JSON.stringify(isEquality ? name.value : 'undefined');
  const matches = writer.call('isTypeOf', node, writer.expression(argument), type);
  return /^[=>]/.test(operator) ? matches : writer.call('unary', node, '"!"', matches);
}

function unary(writer: Writer, node: UnaryExpression): Code {
  const { operator } = node;
  const argument = withoutTypes(node.argument);
  if (operator === 'void') return code`void (${writer.expression(argument, 'effect')})`;
  if (operator === '-' && argument.type === 'NumericLiteral') return verbatim(node);
  if (operator === 'delete') {
    if (argument.type !== 'MemberExpression') writer.refuse(node, 'delete takes a plain member');
    return writer.call('remove', node, writer.expression(argument.object), keyOf(writer, argument));
  }
  const operand = writer.expression(argument, operator === '!' ? 'test' : 'value');
  const applied = writer.call('unary', node, `"${operator}"`, operand);
  const mayBeUndeclared = argument.type === 'Identifier' && !writer.bindings.of.has(argument);
  return operator === 'typeof' && mayBeUndeclared
    ? code`(${verbatim(node)} === "undefined" ? "undefined" : ${applied})`
    : applied;
}

function property(writer: Writer, node: ObjectProperty, rewrite: (value: Node) => Code): Code {
  const key = node.computed ? code`[${writer.expression(node.key)}]` : verbatim(node.key);
  return code`${key}: ${rewrite(node.value)}`;
}

/** A destructuring pattern. `target` writes what receives each value. */
export function patternOf(writer: Writer, given: Node, target: (node: Node) => Code): Code {
  const node = withoutTypes(given);
  const inner = (child: Node): Code => patternOf(writer, child, target);
  switch (node.type) {
    case 'ArrayPattern':
    case 'ObjectPattern':
    case 'RestElement':
      return writer.copy(node, inner);
    case 'ObjectProperty':
      return property(writer, node, inner);
    case 'AssignmentPattern':
      return code`${inner(node.left)} = ${writer.expression(node.right)}`;
    default:
      return target(node);
  }
}

function keyOf(writer: Writer, { property: key, computed }: Member): Code {
  return computed ? writer.expression(key) : JSON.stringify((key as { name: string }).name);
}

/** The object of a member, which nothing else can get hold of. */
function objectOf(writer: Writer, given: Node): Code {
  const node = withoutTypes(given);
  return node.type === 'MemberExpression' && !isSealed(node) && !isCoverageCounter(node)
    ? writer.call('through', node, objectOf(writer, node.object), keyOf(writer, node))
    : writer.expression(node);
}

/** Something with a `value` that can be read and assigned. */
function placeOf(writer: Writer, given: Node): Code {
  const node = withoutTypes(given);
  const holder = vectorIn(node);
  // A parameter is left out, since its caller might expect to see the change.
  const isHeld =
    holder &&
    (holder.type === 'MemberExpression'
      ? !isSealed(holder)
      : writer.cellOf(holder) && writer.bindings.of.get(holder)!.kind !== 'parameter');
  if (isHeld)
    return writer.call(
      'memberOf',
      node,
      placeOf(writer, holder),
      code`() => (${keyOf(writer, node as Member)})`,
    );
  if (isMember(node) && !isSealed(node))
    return writer.call('member', node, objectOf(writer, node.object), keyOf(writer, node));
  const cell = writer.cellOf(node);
  if (cell) return cell;
  const [text, next] = [isMember(node) ? writer.copy(node) : verbatim(node), `${writer.runtime}0`];
  const name = JSON.stringify(writer.source.text.slice(node.start!, node.end!));
  return writer.call(
    'outer',
    node,
    name,
    code`() => ${text}`,
    code`(${next}) => ${text} = ${next}`,
  );
}

export function assign(writer: Writer, target: Node, value: Code): Code {
  const node = withoutTypes(target);
  if (!node.type.endsWith('Pattern'))
    return writer.call('assign', node, placeOf(writer, node), value);
  const pattern = patternOf(writer, node, (leaf) => code`${placeOf(writer, leaf)}.value`);
  return code`(${pattern} = ${writer.call('destructured', node, value)})`;
}

function assignment(writer: Writer, node: AssignmentExpression, use: Use): Code {
  if (node.operator === '=') return assign(writer, node.left, writer.expression(node.right));
  const [place, operator] = [placeOf(writer, node.left), `"${node.operator.slice(0, -1)}"`];
  const gives = use === 'effect' ? '"nothing"' : '"new"';
  return writer.call('update', node, place, operator, lazy(writer, node.right), gives);
}

function argumentsOf(writer: Writer, node: { arguments: Node[] }): Code {
  return code`[${listOf(node.arguments.map((each) => writer.expression(each)))}]`;
}

/** A member or call. `rest` writes the links after it, which a `?.` in it skips too. */
function chain(writer: Writer, node: Member | Call, use: Use, rest: (whole: Code) => Code): Code {
  const held = `${writer.runtime}${node.end}`;
  const from = (base: Node, isOptional: unknown, next: (base: Code) => Code): Code => {
    const link = (start: Code): Code =>
      isOptional
        ? writer.call('optional', node, start, code`(${held}) => ${next(held)}`)
        : next(start);
    return node.type.startsWith('Optional') && base.type.startsWith('Optional')
      ? chain(writer, base as Member | Call, 'value', link)
      : link(isMember(node) ? objectOf(writer, base) : writer.expression(base));
  };
  if (isMember(node)) {
    if (isSealed(node)) return rest(writer.copy(node));
    return from(withoutTypes(node.object), node.optional, (object) =>
      rest(writer.call('get', node, object, keyOf(writer, node))),
    );
  }
  const callee = withoutTypes(node.callee);
  const args = [argumentsOf(writer, node), ...(use === 'effect' ? ['true'] : [])];
  if (isMember(callee) && isSealed(callee) && callee.object.type !== 'ThisExpression')
    return rest(writer.copy(node));
  if (isMember(callee) && isSealed(callee))
    return rest(writer.call('call', node, code`${verbatim(callee)}.bind(this)`, ...args));
  if (isMember(callee)) {
    const name = node.optional ? 'optionalMethod' : 'method';
    return from(withoutTypes(callee.object), callee.optional, (object) =>
      rest(writer.call(name, callee.property, object, keyOf(writer, callee), ...args)),
    );
  }
  const name = callee.type === 'Identifier' ? callee.name : callee.type;
  if (name === 'eval') writer.refuse(node, 'eval cannot see into a kernel; call a marked helper');
  if (name === 'Import' || name === 'require') return rest(writer.copy(node));
  return from(callee, node.optional, (target) => rest(writer.call('call', node, target, ...args)));
}
