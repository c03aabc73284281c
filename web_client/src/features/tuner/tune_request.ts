// The `index.tune` call, and the mapping of its candidates to room parameters.
import { callOverHttp } from '../../client/http_call.ts';
import { RpcError } from '../../client/socket.ts';
import { getAuthHeaders } from '../../client/tokens.ts';
import { roomId } from '../../client/url.ts';
import type { CallParams, CallResult, Description, Params } from '../../protocol/types.ts';
import { tunerText as text } from './messages.ts';

export type Workload = CallParams<'index.tune'>;
export type TuneResult = CallResult<'index.tune'>;
export type Candidate = TuneResult['best'];

const UNLIMITED_DEPTH = 32;

/** `max_depth` is null for a scan. */
export const getMaxDepth = ({ max_depth }: Candidate) => max_depth ?? 0;

export const limitsDepth = (candidate: Candidate) =>
  candidate.index === 'quadtree' && getMaxDepth(candidate) < UNLIMITED_DEPTH;

/** Uses HTTP, since it would block the socket's other calls. Rejects with a displayable message. */
export async function requestTuning(params: Workload, signal: AbortSignal): Promise<TuneResult> {
  try {
    return await callOverHttp({ room: roomId, headers: getAuthHeaders() }, 'index.tune', params, signal);
  } catch (error) {
    throw error instanceof RpcError ? error : new Error(text.unreachable);
  }
}

/** The parameters that make the room use `candidate`, if it can. `max_depth` is clamped to the room's maximum. */
export function toRoomParams(candidate: Candidate, { schema, params }: Description): Params | undefined {
  const getParamMax = (name: string) => schema[name]?.max ?? 0;
  const { index, capacity } = candidate;
  if (capacity === null) {
    if (schema.index) return { index };
    return schema.strategy ? { strategy: 'scan' } : { max_depth: 0 };
  }
  if (capacity > getParamMax('capacity') || (index === 'grid' && !schema.index)) return undefined;
  return {
    ...(schema.index && { index }),
    ...(params.strategy === 'scan' && { strategy: 'incremental' }),
    capacity,
    max_depth: Math.min(getMaxDepth(candidate), getParamMax('max_depth')),
  };
}
