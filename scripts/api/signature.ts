/** A built declaration as a reader wants it: what callers can use, with each comment on its own line. */
import ts from 'typescript';

const LINE_LENGTH = 100;

function isHidden(node: ts.Node): boolean {
  if (!ts.isClassElement(node)) return false;
  const isPrivate = node.name !== undefined && ts.isPrivateIdentifier(node.name);
  return isPrivate || (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Protected) !== 0;
}

function textOf(node: ts.Node): string {
  if (ts.isObjectBindingPattern(node))
    return ts.isParameter(node.parent) && node.parent.questionToken ? 'options' : 'given';
  const source = node.getSourceFile().text;
  let text = '';
  let position = node.getStart();
  ts.forEachChild(node, (child) => {
    const isDropped = child.kind === ts.SyntaxKind.ReadonlyKeyword && !ts.isMappedTypeNode(node);
    if (isHidden(child)) text += source.slice(position, child.getFullStart());
    else text += source.slice(position, child.getStart()) + (isDropped ? '' : textOf(child));
    position = child.end + Number(isDropped);
  });
  return text + source.slice(position, node.end);
}

/** Gives each parameter of a long function a line. */
function wrapped(statement: ts.Node, text: string): string {
  if (!ts.isFunctionDeclaration(statement) || text.length <= LINE_LENGTH) return text;
  const parameters = statement.parameters.map(textOf);
  const lines = parameters.map((parameter) => `\n${parameter},`.replaceAll('\n', '\n  '));
  return text.replace(`(${parameters.join(', ')})`, () => `(${lines.join('')}\n)`);
}

export function signatureOf(statement: ts.Node): string {
  const text = textOf(statement).replace(/^(export )?(declare )?/, '');
  return (
    wrapped(statement, text)
      // The bundler numbers names that clash, and joins some comments to a neighbouring line.
      .replace(/\b(\w+)\$\d+\b/g, '$1')
      .replace(/^( *)(\/\*\*.*?\*\/)(?=\S)/gm, '$1$2\n$1')
      .replace(/^( *)(.*;) (\/\*\*.*\*\/)$/gm, '$1$2\n$1$3')
  );
}

/** The doc comment that stands before a statement, as Markdown. */
export function commentOf(statement: ts.Node): string {
  const before = statement.getSourceFile().text.slice(statement.pos, statement.getStart());
  const [, comment = ''] = /.*\/\*\*(.*?)\*\/\s*$/s.exec(before) ?? [];
  return comment.replace(/^ *\* ?/gm, '').trim();
}
