import type { WgslError } from '@isobit/wgsl';

const LINE_BREAK = /\r\n|[\n\v\f\r\u0085\u2028\u2029]/g;

export class GpuCompilationMessage implements GPUCompilationMessage {
  declare readonly __brand: 'GPUCompilationMessage';
  readonly type = 'error';
  readonly message: string;
  readonly lineNum: number;
  readonly linePos: number;
  readonly offset: number;
  /** Of the word or symbol that starts there. */
  readonly length: number;

  constructor({ message, location, line, column }: WgslError, code: string) {
    this.message = message.slice(`${location}: `.length);
    this.lineNum = line;
    this.linePos = column;
    const before = [...code.matchAll(LINE_BREAK)][line - 2];
    this.offset = (before ? before.index + before[0].length : 0) + column - 1;
    this.length = /^(\p{XID_Continue}+|\S?)/u.exec(code.slice(this.offset))![0].length;
  }
}

export class GpuCompilationInfo implements GPUCompilationInfo {
  declare readonly __brand: 'GPUCompilationInfo';
  readonly messages: readonly GPUCompilationMessage[];

  constructor(messages: GPUCompilationMessage[]) {
    this.messages = Object.freeze(messages);
  }
}
