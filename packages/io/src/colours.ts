/** Red, green and blue, each from 0 to 255. */
export type Colour = readonly [number, number, number];

export const NIGHT: Colour = [14, 16, 24];
const RAMP: readonly Colour[] = [
  [64, 96, 230],
  [40, 190, 220],
  [110, 225, 130],
  [250, 210, 70],
  [250, 100, 90],
];

/** A colour for a fraction from 0 to 1, readable on `NIGHT`. */
export function rampColour(fraction: number): Colour {
  const position = Math.min(Math.max(fraction, 0), 1) * (RAMP.length - 1);
  const low = Math.min(Math.floor(position), RAMP.length - 2);
  const mix = (channel: number): number =>
    RAMP[low][channel] + (RAMP[low + 1][channel] - RAMP[low][channel]) * (position - low);
  return [mix(0), mix(1), mix(2)];
}
