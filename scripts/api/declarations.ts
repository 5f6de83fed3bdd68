/** The library's side of the snapshot, read from the declarations that users get. */
import ts from 'typescript';

const printer = ts.createPrinter({ removeComments: true });
const byName = <T>([a]: readonly [string, T], [b]: readonly [string, T]): number =>
  a < b ? -1 : Number(a > b);

/** A declaration at the top of a file, which is a whole statement for a constant. */
function statementOf(declaration: ts.Node): ts.Node | undefined {
  const node = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  return node.parent && ts.isSourceFile(node.parent) ? node : undefined;
}

function textOf(symbol: ts.Symbol): string {
  return symbol
    .declarations!.map((declaration) => statementOf(declaration)!)
    .map((node) => printer.printNode(ts.EmitHint.Unspecified, node, node.getSourceFile()))
    .map((text) => text.replace(/^(export )?(declare )?/, '').replace(/^( {4})+/gm, halved))
    .join('\n');
}

const halved = (indent: string): string => indent.slice(indent.length / 2);

export interface Declarations {
  /** One for each subpath's file, and one for the constants that their types are derived from. */
  readonly sections: Map<string, string[]>;
  /** Each type that a public signature names and no subpath exports, with who names it. */
  readonly unexported: readonly string[];
}

export function readDeclarations(files: ReadonlyMap<string, string>): Declarations {
  const program = ts.createProgram([...files.values()], {
    module: ts.ModuleKind.Preserve,
    noLib: true,
    types: [],
  });
  const checker = program.getTypeChecker();
  const resolved = (symbol: ts.Symbol): ts.Symbol =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;

  const sections = new Map<string, string[]>();
  const reached = new Set<ts.Symbol>();
  for (const [subpath, file] of files) {
    const exported = checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)!)!)
      .map((symbol) => [symbol.name, symbol] as const)
      .sort(byName);
    const entries = exported.map(([name, alias]) => {
      const symbol = resolved(alias);
      reached.add(symbol);
      const isTypeOnly = alias.declarations!.some(ts.isTypeOnlyImportOrExportDeclaration);
      const isValue = symbol.flags & ts.SymbolFlags.Value && !isTypeOnly;
      return `// ${isValue ? 'export' : 'export type'} ${name}\n${textOf(symbol)}`;
    });
    sections.set(subpath, entries);
  }

  const constants = new Map<string, string>();
  const unexported: string[] = [];
  const follow = (node: ts.Node, user: ts.Symbol): void => {
    const found = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    const symbol = found && resolved(found);
    const [declaration] = symbol?.declarations ?? [];
    const isOwn =
      declaration && !program.isSourceFileFromExternalLibrary(declaration.getSourceFile());
    if (symbol && isOwn && statementOf(declaration) && !reached.has(symbol)) {
      if (symbol.flags & ts.SymbolFlags.Type) {
        reached.add(symbol);
        unexported.push(`${symbol.name}, named by ${user.name}`);
      } else constants.set(symbol.name, textOf(symbol));
    }
    ts.forEachChild(node, (child) => follow(child, user));
  };
  for (const symbol of reached) for (const node of symbol.declarations!) follow(node, symbol);
  sections.set(
    'Constants that exported types are derived from',
    [...constants].sort(byName).map(([, text]) => text),
  );
  return { sections, unexported };
}
