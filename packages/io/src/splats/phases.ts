/** What each phase of a conversion is called while it is under way. */
export const SPLAT_PHASES = {
  survey: 'finding ranges',
  sort: 'sorting by place',
  merge: 'merging',
  count: 'counting cells',
  write: 'writing',
};
