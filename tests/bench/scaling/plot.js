// One dot for each interface: its worst time ratio as a fraction of its limit. The colours suit light and dark pages.
const [TEXT_COLOR, MET_COLOR, MISSED_COLOR] = ['#7d8590', '#2f81f7', '#e5534b'];
const [COLUMN_WIDTH, LABEL_WIDTH, LIMIT_OFFSET, TOP_MARGIN, LINE_HEIGHT] = [460, 220, 150, 24, 13];

export function renderPlot(summaries) {
  const lines = Object.entries(summaries).flatMap(([suite, rows]) => [{ suite }, ...rows]);
  const linesPerColumn = Math.ceil(lines.length / 2);
  const height = TOP_MARGIN + LINE_HEIGHT * linesPerColumn + 24;
  const renderText = (x, y, anchor, content, style = '') =>
    `<text x="${x}" y="${y}" text-anchor="${anchor}"${style}>${content}</text>`;

  const axes = [LABEL_WIDTH, COLUMN_WIDTH + LABEL_WIDTH].flatMap((x) => [
    `<path d="M${x} ${TOP_MARGIN - 6}V${height - 24}" stroke="${TEXT_COLOR}" opacity=".4"/>`,
    `<path d="M${x + LIMIT_OFFSET} ${TOP_MARGIN - 6}V${height - 24}" stroke="${MISSED_COLOR}" stroke-dasharray="3 3"/>`,
    renderText(x, TOP_MARGIN - 11, 'middle', '0'),
    renderText(x + LIMIT_OFFSET, TOP_MARGIN - 11, 'middle', 'limit'),
  ]);
  const marks = lines.map(({ suite, name, time, timeLimit }, index) => {
    const x = LABEL_WIDTH + COLUMN_WIDTH * Math.floor(index / linesPerColumn);
    const y = TOP_MARGIN + LINE_HEIGHT * (index % linesPerColumn) + 6;
    if (suite) return renderText(x - 6, y + 3, 'end', `The ${suite}`, ' font-weight="bold"');
    const end = Math.round(x + LIMIT_OFFSET * Math.min(time / timeLimit, 1.2));
    const color = time <= timeLimit ? MET_COLOR : MISSED_COLOR;
    return `${renderText(x - 6, y + 3, 'end', name)}<path d="M${x} ${y}H${end}" stroke="${color}" opacity=".5"/>
<circle cx="${end}" cy="${y}" r="3" fill="${color}"/>${renderText(end + 6, y + 3, 'start', `${time.toFixed(1)}x`)}`;
  });
  const caption =
    'Time at ten times the input, on the worst input. The limit is 15x; 30x for a build; more where the answer grows faster.';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${2 * COLUMN_WIDTH} ${height}" font-family="sans-serif" font-size="11" fill="${TEXT_COLOR}">
<title>${caption}</title>
${[...axes, ...marks, renderText(COLUMN_WIDTH, height - 6, 'middle', caption)].join('\n')}
</svg>
`;
}
