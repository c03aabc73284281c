import type { GuestLimits } from '../../protocol/types.ts';
import type { ImportOptions, UploadReport } from '../../protocol/upload.ts';

/** A file that this page has loaded. `file` is absent if it was too large to store for a new room. */
export interface LoadedFile {
  name: string;
  file?: File;
  options: ImportOptions;
  report: UploadReport;
  limits?: GuestLimits;
}
