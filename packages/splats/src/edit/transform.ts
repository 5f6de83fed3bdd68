import type { WaitOptions } from '@isobit/engine';
import { InputError } from '@isobit/ir';
import {
  fileError,
  isTriple,
  ORIGIN,
  type SplatFile,
  type SplatScene,
  type Triple,
} from '../files/splat-file.ts';
import { eulerMatrix, product } from '../maths/rotation.ts';
import { placed } from './place.ts';
import { filtered } from './rewrite.ts';

/** The angles that bring each axis to z. */
const UPRIGHT = {
  x: [0, -90, 0],
  '-x': [0, 90, 0],
  y: [90, 0, 0],
  '-y': [-90, 0, 0],
  z: [0, 0, 0],
  '-z': [180, 0, 0],
} as const;

export type UpAxis = keyof typeof UPRIGHT;

export const UP_AXES = /* @__PURE__ */ Object.keys(UPRIGHT) as UpAxis[];

/** The steps are taken in this order. */
export interface TransformOptions extends WaitOptions {
  /** The axis that points up in the input. It is turned to z. */
  readonly up?: UpAxis;
  /** Degrees about x, then y, then z. */
  readonly rotate?: Triple;
  readonly scale?: number;
  readonly translate?: Triple;
  /** Keeps the splats whose centres end up in this box. The environment stays whole. */
  readonly crop?: { readonly min: Triple; readonly max: Triple };
  /**
   * Names the coordinate system of the result. It converts nothing. A scene that is moved loses its
   * old code.
   */
  readonly epsg?: number;
}

function check({ up, rotate, scale, translate, crop, epsg }: TransformOptions): void {
  const expect = (
    name: string,
    value: unknown,
    isValid: boolean | undefined,
    what: string,
  ): void => {
    if (value !== undefined && !isValid)
      throw new InputError(`${name} must be ${what}, not ${JSON.stringify(value)}`);
  };
  expect('up', up, UP_AXES.includes(up!), `one of ${UP_AXES.join(', ')}`);
  expect('rotate', rotate, isTriple(rotate), 'three angles');
  expect('scale', scale, Number.isFinite(scale) && scale! > 0, 'a positive number');
  expect('translate', translate, isTriple(translate), 'three numbers');
  const isBox = [0, 1, 2].every((k) => Number(crop?.min?.[k]) <= Number(crop?.max?.[k]));
  expect('crop', crop, isBox, 'a box whose min is not above its max');
  expect('epsg', epsg, Number.isInteger(epsg) && epsg! > 0, 'a positive whole number');
}

/** A scene turned, scaled, moved and cropped, with its shapes and harmonics to match. */
export async function transformScene(
  scene: SplatScene,
  options: TransformOptions,
): Promise<SplatScene> {
  check(options);
  const { up = 'z', rotate = ORIGIN, scale, translate: shift, crop, epsg, signal } = options;
  signal?.throwIfAborted();
  const turn = product(eulerMatrix(rotate), eulerMatrix(UPRIGHT[up]));
  const isMoved = up !== 'z' || [...rotate, ...(shift ?? []), (scale ?? 1) - 1].some(Boolean);
  // A scene that is moved has left its coordinate system.
  const place = (file: SplatFile): SplatFile =>
    isMoved
      ? { ...placed(file, { turn, scale, shift }), epsg }
      : { ...file, epsg: epsg ?? file.epsg };

  const lods = scene.lods.map(place);
  for (const [lod, file] of crop ? lods.entries() : []) {
    const [min, max] = [crop!.min, crop!.max].map((corner) =>
      corner.map((end, k) => Math.fround(end - (file.offset ?? ORIGIN)[k])),
    );
    const isInside = (rows: Float32Array, at: number): boolean =>
      min.every((least, k) => !(rows[at + k] < least || rows[at + k] > max[k]));
    lods[lod] = await filtered(file, isInside, signal);
    if (lods[0].count === 0) throw fileError(file, 'none of its splats is inside the crop');
  }
  const { epsg: named } = scene.lods[0];
  const lost = named && !lods[0].epsg ? [`the scene is moved, so EPSG ${named} is left out`] : [];
  const environment = scene.environment && place(scene.environment);
  return { lods, environment, warnings: [...(scene.warnings ?? []), ...lost] };
}
