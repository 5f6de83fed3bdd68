import type { ShDegree } from '../files/splat-file.ts';
import type { Pass } from '../grid/passes.ts';
import type { SplatRanges, Survey } from '../grid/survey.ts';
import type { SceneFiles } from './scene-files.ts';

/** One file's splats, on their way into the file called `name`. */
export interface FileJob {
  readonly files: SceneFiles;
  readonly name: string;
  readonly survey: Survey;
  readonly ranges: SplatRanges;
  /** That of the output. */
  readonly degree: ShDegree;
  readonly palette?: number;
  readonly seed?: number;
  /** Starts a trip through the splats. */
  pass(phase: 'sort' | 'write'): Pass;
}

export type FileWriter = (job: FileJob) => Promise<void>;
