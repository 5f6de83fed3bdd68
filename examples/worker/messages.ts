import type { BackendName } from 'isobit';

export interface View {
  readonly width: number;
  readonly height: number;
  readonly corner: readonly [number, number];
  readonly pixelSize: number;
}

export type Reply =
  | { readonly image: ImageData; readonly backend: BackendName; readonly digest: string }
  | { readonly error: string };
