import type { CallParams, CallResult, Method } from '../protocol/types.ts';
import { RpcError } from './socket.ts';
import { getRouteUrl } from './url.ts';

export interface HttpTarget {
  room: string;
  headers: Record<string, string>;
}

/**
 * Makes one call by `POST /rpc`. Rejects with an RpcError on an error reply, and with another Error without a reply.
 */
export async function callOverHttp<M extends Method>(
  { room, headers }: HttpTarget,
  method: M,
  params: CallParams<M>,
  signal: AbortSignal,
): Promise<CallResult<M>> {
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
  const response = await fetch(getRouteUrl('rpc', room), { method: 'POST', headers, body, signal });
  // An HTTP-level error has no `code`.
  const { result, error }: { result?: CallResult<M>; error?: { code?: number; message: string } } =
    await response.json();
  if (error) throw new RpcError(error.code ?? response.status, error.message);
  if (result === undefined) throw new Error(`the reply to ${method} has no result (HTTP ${response.status})`);
  return result;
}
