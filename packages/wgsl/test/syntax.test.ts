import { expect, test } from 'vitest';
import { WgslError } from '../src/index.ts';
import { parse } from '../src/syntax/parse.ts';
import { dawnAccepts } from './harness.ts';

const accepts = dawnAccepts();
const inBody = (body) =>
  `fn f(a: i32, b: i32, c: u32, p: bool, q: bool) { var x = 0; var v: array<vec2i, 2>; ${body} }`;

function bracketed(node) {
  const list = (nodes) => nodes.map(bracketed).join(', ');
  switch (node.kind) {
    case 'binary':
      return `(${bracketed(node.left)} ${node.operator} ${bracketed(node.right)})`;
    case 'unary':
      return `(${node.operator}${bracketed(node.operand)})`;
    case 'member':
      return `${bracketed(node.base)}.${node.member}`;
    case 'index':
      return `${bracketed(node.base)}[${bracketed(node.index)}]`;
    case 'call':
      return `${bracketed(node.callee)}(${list(node.args)})`;
    case 'name':
      return node.template.length > 0 ? `${node.name}‹${list(node.template)}›` : node.name;
    default:
      return node.text;
  }
}

test.each([
  ['a - b - c * d / e', '((a - b) - ((c * d) / e))'],
  ['a + 1 < b << 2 || !c.x[0] || d', '((((a + 1) < (b << 2)) || (!c.x[0])) || d)'],
  ['a & -b & *c', '((a & (-b)) & (*c))'],
  // As wgpu reads them, although the specification asks for parentheses.
  ['a * b >> c + 1', '((a * b) >> (c + 1))'],
  ['a || b && c | d ^ e & f == g', '(a || (b && (c | (d ^ (e & (f == g))))))'],
  ['a[i]-1', '(a[i] - 1)'],
  ['a--b', '(a - (-b))'],
  ['(a.b).c', 'a.b.c'],
  ['a < b || c > d', '((a < b) || (c > d))'],
  ['f(a < b, (c > d))', 'f((a < b), (c > d))'],
  ['array<vec2<u32>, (8 >> 1),>(a,)', 'array‹vec2‹u32›, (8 >> 1)›(a)'],
  ['array<i32, 1 << 2>()', 'array‹i32, (1 << 2)›()'],
  ['1e-3+0x1e+2', '((1e-3 + 0x1e) + 2)'],
])('%s groups as %s', (text, expected) => {
  expect(bracketed(parse(`const k = ${text};`, 'a')[0].value)).toBe(expected);
});

test.each([
  'diagnostic(off, derivative_uniformity,); requires pointer_composite_access,; ;; struct S { a: u32, };',
  'const k: vec2<u32>= vec2(1); const l: array<vec2<u32>,1>= array(k); const_assert(k.x > 0);',
  '@diagnostic(off, derivative_uniformity) @must_use fn f(read: u32,) -> u32 { return read; }',
  '/* a /* nested */ comment */ const größe = 1; // no line break ends this',
  '@fragment fn f(@location(0) @interpolate(flat, either,) a: u32) -> @location(0) u32 { return a; }',
  inBody('@diagnostic(off, derivative_uniformity) if p {} else if (p) && (q) {} else {;}'),
  inBody('switch a { case 1, 2, { } case 3, default: { break; } }'),
  inBody('loop { if p { continue; } continuing { x++; break if x > 3; } }'),
  inBody('for (;;) { break; } for (x = 1; x < 2; (x)--) {} for (_ = a; p; _ = b) {} while (p) {}'),
  inBody('let r = &v; (*r)[0].x <<= c; *&x >>= 1; r[1] = vec2<i32>(); { const_assert true; }'),
])('valid, as Dawn agrees: %s', async (source) => {
  expect(await accepts(source)).toBe(true);
  expect(parse(source, 'a').length).toBeGreaterThan(0);
});

// The mark ▶ stands where the error must point.
test.each([
  [inBody('▶++x;'), "'++' follows a variable"],
  [inBody('x = p ▶? 1 : 2;'), '"?" has no meaning'],
  [inBody('x ▶+ 1;'), "expected '=' or another assignment, but found '+'"],
  [inBody('▶1 = x;'), "expected a statement, but found '1'"],
  [inBody('_ ▶+= 1;'), "expected '='"],
  [inBody('let ▶_ = 1;'), "expected a name, but found '_'"],
  [inBody('let ▶loop = 1;'), "expected a name, but found 'loop'"],
  [inBody('let y▶;'), "expected '='"],
  [inBody('if p ▶x = 1;'), "expected '{'"],
  [inBody('x = min(a ▶b);'), "expected ',' or ')'"],
  [inBody('var y: vec2▶<f32 = 1;'), "no matching '>'"],
  [inBody('var y: vec2<▶>;'), 'expected a template argument'],
  [inBody('switch a { ▶}'), "expected 'case' or 'default'"],
  [inBody('switch a { default {} case 1, ▶default {} }'), 'one default'],
  [inBody('loop { ▶break if p; }'), 'only end a continuing block'],
  [inBody('loop { continuing { break if p; ▶x++; } }'), "expected '}'"],
  [inBody('while p { ▶continuing {} }'), 'only end a loop'],
  [inBody('for (;; ▶let y = 1) {}'), 'expected a statement'],
  [inBody('▶@align(4) var y = 1;'), 'does not belong'],
  ['struct S {\r\n  a: u32▶;\r\n}', "expected ',' or '}'"],
  ['struct S { ▶@aling(16) a: u32 }', 'no attribute @aling'],
  ['struct S { @size(8) ▶@size(8) a: u32 }', 'twice'],
  ['struct S { ▶}', 'needs a member'],
  ['@compute ▶@workgroup_size(1, 1, 1, 1) fn f() {}', 'takes 1 to 3 arguments'],
  ['@id(0) ▶const k = 1;', 'after an attribute'],
  ['const k = 1;\n▶enable f16;', 'directives come before'],
  ['diagnostic(▶quiet, derivative_uniformity);', 'expected one of'],
  ['▶let k = 1;', 'use const'],
  ['fn f() {\n▶', 'found the end of the shader'],
  ['fn f() {} ▶}', 'expected a declaration'],
])('invalid, as Dawn agrees: %s', async (marked, message) => {
  const source = marked.replace('▶', '');
  expect(await accepts(source)).toBe(false);
  const lines = marked.slice(0, marked.indexOf('▶')).split('\n');
  expect(() => parse(source, 'a')).toThrow(WgslError);
  expect(() => parse(source, 'a')).toThrow(`a:${lines.length}:${lines.at(-1).length + 1}: `);
  expect(() => parse(source, 'a')).toThrow(message);
});
