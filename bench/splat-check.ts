import { readFileSync } from 'node:fs';
import { attributeIn, checkLook, lookOf } from '../conformance/src/oracles/lcc.ts';
import { cellsOf, splatsInPly } from '../conformance/src/oracles/splat-scenes.ts';
import { convert, PEER, runNode, writeScene } from './splat-scene.ts';

const CHECKED_SPLATS = 20_000;

/** Converts a small scene, has the peer read it back, and compares every splat. */
export function checkReadBack(path: (name: string) => string): void {
  writeScene(path('small.ply'), CHECKED_SPLATS);
  convert(path('small.ply'), CHECKED_SPLATS, path('small'));
  runNode(PEER, '-L', '0', path('small/meta.lcc'), '-r', '90,0,0', path('back.ply'));
  const [given, back] = ['small.ply', 'back.ply'].map((name) =>
    splatsInPly(readFileSync(path(name))),
  );
  const files = new Map([['meta.lcc', readFileSync(path('small/meta.lcc'))]]);
  const [sizes, sh] = ['scale', 'shcoef'].map((name) => attributeIn(files, name));
  cellsOf([given], [30, 30])
    .flatMap(({ lods }) => lods[0])
    .forEach((splat, k) => checkLook(lookOf(back[k]), lookOf(splat), sizes, sh));
}
