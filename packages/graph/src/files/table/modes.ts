/** Whether a table's sources and targets are numbered apart, so that user 1 is not film 1. */
import { looksNumeric, Problem, quote } from '@isobit/tables';
import { nodesInBothRoles, splitModes } from '../two-mode.ts';
import type { NamedGraph } from '../types.ts';
import { wordsOf } from '../weight-names.ts';
import { findEndColumns } from './column-names.ts';

const PERSON =
  /^(user|person|people|customer|member|student|actor|author|reviewer|player|friend|follower|employee|manager|boss|buyer|seller|mentor|pupil|caller|callee|lender|borrower|rater|ratee|winner|loser|uid)s?$/;
const THING =
  /^(movie|film|item|product|book|paper|article|song|track|event|course|game|venue|business|post|tag|project|group|club)s?$/;

const stemOf = (name: string): string[] =>
  wordsOf(name).filter((word) => !/^(id|no|nr|number|name|key|idx|index)$/.test(word));

/** Undefined where the names leave it open. */
function namesTwoModes(names: readonly string[]): boolean | undefined {
  // Neo4j puts an id's space in brackets.
  const spaces = names.map((name) => /:(?:start|end)_id\((.*)\)/i.exec(name)?.[1]);
  if (spaces.some(Boolean)) return spaces[0] !== spaces[1];
  if (findEndColumns(names)) return false;
  const [first, second] = names.map(stemOf);
  const [people, things] = [PERSON, THING].map(
    (kind) =>
      [first, second].filter((words) => kind.test(words.at(-1)?.replace(/(?<=..)id$/, '') ?? ''))
        .length,
  );
  if (people === 1 && things === 1) return true;
  const isVague = (words: string[]): boolean =>
    words.every((word) =>
      /^(.|\d+|col|column|var|node|vertex|left|right|first|second|parent|child|neighbou?r|source|target)$/.test(
        word,
      ),
    );
  const areAlike = people === 2 || first.some((word) => second.includes(word));
  return areAlike || isVague(first) || isVague(second) ? false : undefined;
}

/** `twoMode` is what the user or the file has said, and `names` are the two columns'. */
export function withModes(
  graph: NamedGraph,
  twoMode: boolean | undefined,
  names?: readonly string[],
  line?: number,
): NamedGraph {
  if (twoMode) return splitModes(graph, names ?? ['left', 'right']);
  if (twoMode === false || !names) return graph;
  const byNames = namesTwoModes(names);
  const shared = byNames === false ? [] : nodesInBothRoles(graph);
  if (shared.length === 0) return graph;
  if (byNames)
    return splitModes(
      graph,
      names.map((name) => /\((.+)\)/.exec(name)?.[1] ?? name),
    );
  const id = graph.nodeId(shared[0]);
  if (!looksNumeric(id)) return graph;
  throw new Problem(
    `${quote(id)} is in both ${quote(names[0])} and ${quote(names[1])}; ` +
      'pass --two-mode if those are different kinds of node, or --no-two-mode if it is one node',
    line,
  );
}
