export const formatNumber = (value) =>
  (Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3))).toLocaleString('en');

export const atLeast = (bound) => ({ text: `≥ ${formatNumber(bound)}`, isMetBy: (value) => value >= bound });
export const atMost = (bound) => ({ text: `≤ ${formatNumber(bound)}`, isMetBy: (value) => value <= bound });

export const computeMedian = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

export function printHeading(title) {
  console.log(`\n### ${title}\n\n| Figure | Measured | Target |\n|---|--:|--:|`);
}

/** Prints a row of a Markdown table. A missed target fails the run. */
export function printRow(label, value, target) {
  const isMissed = target && !target.isMetBy(value);
  if (isMissed) process.exitCode = 1;
  console.log(`| ${label} | ${formatNumber(value)} | ${target?.text ?? ''}${isMissed ? ' **missed**' : ''} |`);
}
