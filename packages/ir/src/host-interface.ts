/** How a caller's arguments map onto a kernel's uniforms and buffers, where that is not one to one. */
import type { Shape } from './shapes.ts';
import type { Named, TextureDeclaration } from './textures/interface.ts';
import type { NarrowType } from './types.ts';

export interface HostInterface {
  /** Uniforms that the caller gives whole. The kernel's own are those of their leaves that it reads. */
  readonly composites?: readonly { readonly name: string; readonly shape: Shape }[];
  /** Names that the caller may give although nothing reads them. */
  readonly unused?: readonly string[];
  readonly buffers?: readonly HostBuffer[];
  /** With any, the kernel is specialised for each dispatch's formats and samplers before it runs. */
  readonly textures?: readonly Named<TextureDeclaration>[];
}

export interface HostBuffer {
  readonly name: string;
  /** Its words are of several types, so a buffer of any type will do. */
  readonly mixed?: boolean;
  /** One element as the host has it, where that is a struct or a matrix, or is padded. */
  readonly shape?: Shape;
  /** The type of its elements, whose lanes share words. The kernel's memory has a word for each. */
  readonly packed?: NarrowType;
  /** The kernel clamps what it stores there. */
  readonly clamps?: boolean;
  /** The words of a table of constants, which the engine binds and the caller does not. */
  readonly contents?: readonly number[];
  /** Set where a shader declares it. Then lanes need not match, nor slots all exist. */
  readonly declared?: {
    /** Its words (or packed lanes) before the array that fills the rest, and in one element of that (or zero). */
    readonly head: number;
    readonly element: number;
    /** It is never read, so if it is left out it starts as one zeroed element per invocation. */
    readonly optional: boolean;
  };
}

export function hostBufferOf(
  { host }: { readonly host?: HostInterface },
  name: string,
): HostBuffer {
  return host?.buffers?.find((buffer) => buffer.name === name) ?? { name };
}
