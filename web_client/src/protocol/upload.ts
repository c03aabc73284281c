// The replies to `PUT /data`, which calls.schema.json does not cover.
import type { DataDescription } from './types.ts';

/** The importer's options, as query parameters of `PUT /data`. */
export type ImportOptions = Record<string, string>;

export interface Rejection {
  row: number;
  reason: string;
}

/** A file's column names and first rows. */
export interface TablePreview {
  header?: string[];
  sample?: string[][];
}

/** The reply to a file of items. */
export interface ItemsReport extends TablePreview {
  format: 'csv' | 'geojson' | 'json';
  loaded: number;
  rejected: number;
  rejections: Rejection[];
  columns: Record<string, string | null | undefined>;
  geographic: boolean;
  shape: 'points' | 'boxes';
  ids: 'column' | 'features' | 'rows';
  notes: string[];
}

/** The reply to a PNG. */
export interface HeightsReport {
  ids?: undefined;
  size: number;
  width: number;
  height: number;
  resampled: boolean;
}

/** Null for a watcher, and for live items. The schema declares `report` as an object without members. */
export const getItemsReport = ({ report }: DataDescription) => report as ItemsReport | null;

export type UploadReport = ItemsReport | HeightsReport;

/** The error of a failed upload. `options` names the import options that may resolve it. */
export interface UploadError {
  message: string;
  /** From an edge that has lost its origin: whether the file may have reached it. */
  was_forwarded?: boolean;
  options?: string[];
  columns?: string[];
  sample?: string[][];
  choices?: Record<string, string | boolean>[];
  rejected?: number;
  rejections?: Rejection[];
}
