/** What each subpath exports, read from the declarations that users get. */
import ts from 'typescript';
import { commentOf, signatureOf } from './signature.ts';

export interface Entry {
  readonly name: string;
  /** A `shape` is an interface or a class. */
  readonly kind: 'value' | 'shape' | 'alias';
  readonly comment: string;
  readonly signature: string;
}

export interface Subpath {
  readonly name: string;
  readonly entries: readonly Entry[];
  /** Names that an earlier subpath exports too, by that subpath. */
  readonly repeats: ReadonlyMap<string, readonly string[]>;
  /** The unexported constants that its types are derived from. */
  readonly constants: readonly string[];
}

export interface Declarations {
  readonly subpaths: readonly Subpath[];
  /** Each type that a public signature names and no subpath exports, with who names it. */
  readonly unexported: readonly string[];
}

/** A declaration at the top of a file, which is a whole statement for a constant. */
function statementOf(declaration: ts.Node): ts.Node | undefined {
  const node = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
  return node.parent && ts.isSourceFile(node.parent) ? node : undefined;
}

function entryOf(name: string, symbol: ts.Symbol): Entry {
  const statements = symbol.declarations!.map((declaration) => statementOf(declaration)!);
  const [comment, ...later] = statements.map(commentOf);
  const signatures = statements.map((statement, k) => {
    const signature = signatureOf(statement);
    const note = later[k - 1]?.replaceAll('\n', ' ');
    return note ? `/** ${note} */\n${signature}` : signature;
  });
  const isShape = symbol.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface);
  const kind = isShape ? 'shape' : symbol.flags & ts.SymbolFlags.Value ? 'value' : 'alias';
  const declaredAs = symbol.name.replace(/\$\d+$/, '');
  const renaming = declaredAs === name ? [] : [`export { ${declaredAs} as ${name} };`];
  return { name, kind, comment, signature: [...signatures, ...renaming].join('\n') };
}

export function readDeclarations(files: ReadonlyMap<string, string>): Declarations {
  const program = ts.createProgram([...files.values()], {
    module: ts.ModuleKind.Preserve,
    noLib: true,
    types: [],
  });
  const checker = program.getTypeChecker();

  /** Looks through imports, and through a constant that only has the type of another. */
  function resolved(given: ts.Symbol): ts.Symbol {
    const symbol = given.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(given) : given;
    const declaration = symbol.valueDeclaration;
    const type = declaration && ts.isVariableDeclaration(declaration) && declaration.type;
    const original = type && ts.isTypeQueryNode(type) && checker.getSymbolAtLocation(type.exprName);
    return original ? resolved(original) : symbol;
  }

  const homes = new Map<ts.Symbol, string>();
  const subpaths = [...files].map(([name, file]) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file)!)!;
    const exported = checker.getExportsOfModule(module);
    const entries: Entry[] = [];
    const repeats = new Map<string, string[]>();
    for (const alias of exported.sort((a, b) => a.name.localeCompare(b.name, 'en'))) {
      const symbol = resolved(alias);
      const home = homes.get(symbol) ?? name;
      homes.set(symbol, home);
      if (home === name) entries.push(entryOf(alias.name, symbol));
      else repeats.set(home, [...(repeats.get(home) ?? []), alias.name]);
    }
    return { name, entries, repeats, constants: [] as string[] };
  });

  const unexported: string[] = [];
  const listed = new Map<ts.Symbol, string>();
  function follow(node: ts.Node, user: ts.Symbol, home: string): void {
    const found = ts.isIdentifier(node) ? checker.getSymbolAtLocation(node) : undefined;
    const symbol = found && resolved(found);
    const [declaration] = symbol?.declarations ?? [];
    const isOwn =
      declaration && !program.isSourceFileFromExternalLibrary(declaration.getSourceFile());
    const statement = isOwn && statementOf(declaration);
    if (symbol && statement && !homes.has(symbol) && !listed.has(symbol)) {
      const isType = symbol.flags & ts.SymbolFlags.Type;
      if (isType) unexported.push(`${symbol.name}, named by ${user.name}`);
      else subpaths.find(({ name }) => name === home)!.constants.push(signatureOf(statement));
      (isType ? homes : listed).set(symbol, home);
    }
    ts.forEachChild(node, (child) => follow(child, user, home));
  }
  for (const [symbol, home] of homes)
    for (const node of symbol.declarations!) follow(node, symbol, home);
  return { subpaths, unexported };
}
