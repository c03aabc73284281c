// Puts the server's `comparison` into the page's language.
import { formatNumber } from '../../i18n/format.ts';
import { tunerText as text } from './messages.ts';
import { type Candidate, getMaxDepth, limitsDepth, type TuneResult } from './tune_request.ts';

export function formatCandidate(candidate: Candidate): string {
  const { index, capacity } = candidate;
  if (capacity === null) return text.scan;
  return text.named(
    text.kinds[index],
    formatNumber(capacity),
    limitsDepth(candidate) ? getMaxDepth(candidate) : undefined,
  );
}

export function formatVerdict({ candidates, queries, comparison }: TuneResult): { winner: string; comparison: string } {
  const [best] = candidates;
  const { baseline, relation, amount } = comparison;
  const name = best.index === 'quadtree' ? text.theDefault : text.bestTree(formatCandidate(candidates[baseline]));
  const sentences = [text.relations[relation](name, formatNumber(amount))];
  const [tied, ...more] = comparison.tied.map((index) => formatCandidate(candidates[index]));
  const prefix = relation === 'tied' ? text.alsoWithinNoise : text.withinNoise;
  if (tied) sentences.push(`${prefix}: ${more.length ? text.andMore(tied, more.length) : tied}.`);
  return {
    winner: text.wins(formatCandidate(best), best.labels.total, formatNumber(queries)),
    comparison: sentences.join(' '),
  };
}

export function formatConditions({ items, measured_items, boxes, hits, skipped, workload }: TuneResult): string {
  const sentences = [
    text.measured(formatNumber(items), boxes, text.queryDescriptions[workload], formatNumber(hits, hits < 100 ? 1 : 0)),
  ];
  if (measured_items !== items) sentences.push(text.sampled(formatNumber(measured_items)));
  if (skipped) sentences.push(text.skipped(skipped));
  return sentences.join(' ');
}
