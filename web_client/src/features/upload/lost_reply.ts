// Finds out from a room's description whether an upload whose reply was lost has taken effect.
import { callOverHttp, type HttpTarget } from '../../client/http_call.ts';
import type { Description } from '../../protocol/types.ts';
import { getItemsReport, type UploadReport } from '../../protocol/upload.ts';

const DESCRIBE_TIMEOUT_MS = 3000;

/**
 * Returns the report of the file `fileName` if the room holds it now and did not in `previous`, its description from
 * before the upload. Undefined proves nothing: the server may be unreachable, or still reading the file.
 */
export async function fetchLostReport(
  target: HttpTarget,
  fileName: string,
  previous?: Description,
): Promise<UploadReport | undefined> {
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), DESCRIBE_TIMEOUT_MS);
  const description = await callOverHttp(target, 'room.describe', {}, timeout.signal).catch(() => {});
  const { data, terrain } = description ?? {};
  if (data?.name === fileName && data.edition !== previous?.data?.edition) return getItemsReport(data) ?? undefined;
  if (terrain?.image?.name !== fileName || terrain.heights_id === previous?.terrain?.heights_id) return undefined;
  const { size } = terrain;
  const { width, height } = terrain.image;
  return { size, width, height, resampled: width !== size || height !== size };
}
