import { formatNumber } from '../../i18n/format.ts';
import type { ItemsReport, UploadError, UploadReport } from '../../protocol/upload.ts';
import { el } from '../../ui/dom.ts';
import { uploadText as text } from './messages.ts';

function createRejectionList({
  rejected,
  rejections = [],
}: Pick<UploadError, 'rejected' | 'rejections'>): HTMLElement[] {
  if (!rejected) return [];
  const rows = rejections.map(({ row, reason }) => el('li', {}, el('b', {}, text.row(formatNumber(row))), ' ', reason));
  return [
    el(
      'div',
      { class: 'rejections' },
      el('p', { class: 'error' }, text.rejected(rejected)),
      el('ul', { tabindex: 0, 'aria-label': text.reasons }, ...rows),
      el('p', { class: 'hint' }, rejected > rows.length ? `${text.firstOnly(rows.length)} ` : '', text.rowNumbers),
    ),
  ];
}

function createSummaryList({ columns, geographic, ids }: ItemsReport): HTMLElement {
  const position = [columns.x, columns.y, columns.x1, columns.y1].filter(Boolean).join(', ') || text.geometries;
  const entries = [
    [text.position, `${position} (${geographic ? text.onGlobe : text.onPlane})`],
    [text.ids, ids === 'column' ? text.fromColumn(columns.id ?? '') : text.idSources[ids]],
    ...(columns.time ? [[text.fields.time, text.fromColumn(columns.time)]] : []),
  ];
  return el('dl', {}, ...entries.flatMap(([term, value]) => [el('dt', {}, term), el('dd', {}, value)]));
}

/** The server's error message, under a prompt for the missing option, if any. */
export function createErrorDetails(error: UploadError): HTMLElement[] {
  const question = text.questions[error.options?.[0] ?? ''];
  const title = question ? [el('b', {}, question)] : [];
  return [
    el('div', { class: 'reason', role: 'alert' }, ...title, el('p', {}, error.message)),
    ...createRejectionList(error),
  ];
}

export function formatHeadline(report: UploadReport): string {
  return report.ids ? text.loaded(report.loaded, report.shape) : text.loadedHeights(report.size);
}

/** The columns that were read, the source of the ids, and the rejected rows. */
export function createReportDetails(report: UploadReport): HTMLElement[] {
  if (!report.ids) return report.resampled ? [el('p', {}, text.resampled(report.width, report.height))] : [];
  return [
    createSummaryList(report),
    ...report.notes.map((note) => el('p', { class: 'hint' }, note)),
    ...createRejectionList(report),
  ];
}
