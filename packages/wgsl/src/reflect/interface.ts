/** What a host must know of a shader to check the calls that use it. */

export interface Directive {
  readonly kind: 'enable' | 'requires';
  readonly name: string;
  readonly at: string;
}

export interface OverrideInfo {
  readonly name: string;
  readonly id: number | undefined;
  /** As WGSL spells it. */
  readonly type: string;
  readonly hasDefault: boolean;
}

export type ResourceType =
  | {
      readonly kind: 'buffer';
      readonly space: 'uniform' | 'storage';
      readonly isWritable: boolean;
      /** The size of its type, with one element in an array that has no length. */
      readonly leastBytes: number;
      /** The most that the shader can reach, which is infinite with such an array. */
      readonly mostBytes: number;
    }
  | {
      readonly kind: 'handle';
      /** Such as `texture_storage_2d` or `sampler`, with the names in its template list. */
      readonly name: string;
      readonly template: readonly string[];
    };

export interface ResourceInfo {
  readonly name: string;
  readonly group: number;
  readonly binding: number;
  readonly type: ResourceType;
  /** The samplers that a texture is used with. */
  readonly samplers: readonly string[];
}

/** All that an entry point names, whether or not the code that does so can run. */
export interface EntryInterface {
  readonly resources: readonly ResourceInfo[];
  /** `words` are the positions that are not padding. */
  readonly immediate?: { readonly name: string; readonly bytes: number; readonly words: number[] };
  readonly workgroup: readonly number[];
  readonly workgroupBytes: number;
}
