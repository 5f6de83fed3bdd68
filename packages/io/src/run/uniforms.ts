/** Turns `--uniform params.size=640,480` into the argument that the engine takes. */
import { InputError, lanesOf, leavesIn, type Shape } from '@isobit/ir';
import type { WgslBinding } from '@isobit/wgsl';

type Numeric = number | bigint;
type Tree = { [name: string]: Tree | Numeric | Numeric[] };

const membersOf = (shape: Shape): readonly { name: string; shape: Shape }[] =>
  typeof shape !== 'string' && 'members' in shape ? shape.members : [];

/** The paths of everything that a list of numbers can set. */
function pathsIn(shape: Shape, path: string): string[] {
  const members = membersOf(shape);
  if (members.length === 0) return [path];
  return members.flatMap((member) => pathsIn(member.shape, `${path}.${member.name}`));
}

export const settableIn = (bindings: readonly WgslBinding[]): string[] =>
  bindings.flatMap(({ name, role, shape }) => (role === 'uniform' ? pathsIn(shape, name) : []));

export const flagsToSet = (paths: readonly string[]): string =>
  paths.map((path) => `--uniform ${path}=…`).join(' ');

function numbersIn(name: string, text: string, isLong: boolean): Numeric[] {
  return text.split(',').map((piece) => {
    if (isLong && /^\s*[+-]?\d+\s*$/.test(piece)) return BigInt(piece);
    if (piece.trim() !== '' && Number.isFinite(Number(piece))) return Number(piece);
    throw new InputError(`--uniform ${name}: expected numbers with commas between, not "${text}"`);
  });
}

/** A member's own name is enough where no other has it. */
export function uniformsFrom(
  settings: ReadonlyMap<string, string>,
  bindings: readonly WgslBinding[],
): Tree {
  const paths = settableIn(bindings);
  const tree: Tree = {};
  const given = new Set<string>();
  for (const [name, text] of settings) {
    const found = paths.includes(name) ? [name] : paths.filter((path) => path.endsWith(`.${name}`));
    if (found.length !== 1) {
      const choices = (found.length > 0 ? found : paths).join(', ');
      throw new InputError(
        `--uniform ${name}: ${choices ? `expected one of ${choices}` : 'the shader has no uniforms'}`,
      );
    }
    given.add(found[0]);
    const steps = found[0].split('.');
    let branch = tree;
    for (const step of steps.slice(0, -1)) {
      if (!Object.hasOwn(branch, step)) branch[step] = {};
      branch = branch[step] as Tree;
    }
    const leaves = bindings.flatMap((each) =>
      each.name === steps[0] ? leavesIn(each.shape, each.name) : [],
    );
    const { path, type } = leaves.find((leaf) => `${leaf.path}.`.startsWith(`${found[0]}.`))!;
    const numbers = numbersIn(name, text, /^[iu]64/.test(type));
    branch[steps.at(-1)!] =
      path === found[0] && numbers.length === 1 && lanesOf(type) === 1 ? numbers[0] : numbers;
  }
  const missing = settableIn(bindings.filter(({ name }) => Object.hasOwn(tree, name))).filter(
    (path) => !given.has(path),
  );
  if (missing.length > 0)
    throw new InputError(`a uniform is partly set: give ${flagsToSet(missing)}`);
  return tree;
}
