import { seededRandom } from '@isobit/engine';
import { expect, test } from 'vitest';
import { WgslReflect } from 'wgsl_reflect/wgsl_reflect.module.js';
import { fromWgsl } from '../src/index.ts';
import { sourceOf, WILD } from './wild.ts';

/** The offsets and strides in a type, in bytes, as isobit has them. */
function ours(shape) {
  if (shape.members) {
    return shape.members.map((member) => [member.name, 4 * member.offset, ours(member.shape)]);
  }
  return shape.element
    ? { length: shape.length, stride: 4 * shape.stride, of: ours(shape.element) }
    : null;
}

/** The same by wgsl_reflect, which takes a matrix as a whole. */
function theirs(type) {
  if (type.isStruct) return type.members.map((each) => [each.name, each.offset, theirs(each.type)]);
  if (type.isArray) return { length: type.count, stride: type.stride, of: theirs(type.format) };
  const columns = Number(/^mat(\d)/.exec(type.name)?.[1]);
  return columns ? { length: columns, stride: type.size / columns, of: null } : null;
}

function expectSameBindings(source, overrides) {
  // It cannot parse every valid function, and needs none.
  const declarations = source.replace(/^ *(@compute|fn )(.*}$|[^]*?^})/gm, '');
  const { uniforms, storage } = new WgslReflect(declarations);
  const { bindings, host } = fromWgsl(source, { overrides });
  const resources = [...uniforms, ...storage].filter(({ name }) => !host.unused.includes(name));
  const byName = (list, describe) =>
    Object.fromEntries(list.map((each) => [each.name, [each.group, each.binding, describe(each)]]));
  expect(bindings.length).toBeGreaterThan(0);
  expect(
    byName(bindings, ({ shape }) => ours(shape)),
    source,
  ).toEqual(byName(resources, ({ type }) => theirs(type)));
}

test.each(Object.keys(WILD))('%s has the bindings and layouts that wgsl_reflect finds', (name) => {
  expectSameBindings(sourceOf(name), WILD[name].overrides);
});

test('random structs have the layouts that wgsl_reflect finds', () => {
  const random = seededRandom(3);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (list) => list[below(list.length)];
  const side = () => 2 + below(3);
  const typeAmong = (structs) =>
    pick([
      () => pick(['f32', 'i32', 'u32']),
      () => `vec${side()}${pick(['f', 'i', 'u', '<f32>'])}`,
      () => `mat${side()}x${side()}${pick(['f', '<f32>'])}`,
      () => `array<${typeAmong(structs)}, ${1 + below(3)}>`,
      () => (structs ? `S${below(structs)}` : 'f32'),
    ])();
  const member = (structs) =>
    pick([
      () => ['', typeAmong(structs)],
      () => ['', typeAmong(structs)],
      () => [`@align(${4 << below(4)})`, 'u32'],
      () => [`@size(${12 + below(20)})`, 'vec3f'],
    ])();
  for (let round = 0; round < 50; round++) {
    const structs = [0, 1, 2].map((k) => {
      const members = Array.from({ length: 1 + below(4) }, () => member(k));
      return `struct S${k} { ${members.map(([before, type], m) => `${before} m${m}: ${type}`).join(', ')} }`;
    });
    expectSameBindings(`${structs.join('\n')}
      struct Whole { head: S1, rest: array<S2> }
      @group(${below(4)}) @binding(${below(9)}) var<storage, read_write> data: Whole;
      @compute @workgroup_size(1) fn main() { data.head = S1(); }`);
  }
});
