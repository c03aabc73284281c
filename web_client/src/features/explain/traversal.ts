import type { CallResult } from '../../protocol/types.ts';

export type Traversal = CallResult<'query.explain'>;
export type TraversalStep = Traversal['steps'][number];
export type Verdict = TraversalStep['verdict'];

/** Sums the item counts of the steps up to and including `lastIndex`. */
export function computeTotals({ steps }: Traversal, lastIndex: number) {
  const totals = { skipped: 0, checked: 0, found: 0 };
  for (const { verdict, count, checked, found } of steps.slice(0, lastIndex + 1)) {
    if (verdict === 'skip') totals.skipped += count;
    totals.checked += checked;
    totals.found += found;
  }
  return totals;
}
