import { INVALID_PARAMS, MAIN_ROOM, UNAUTHORIZED } from '../protocol/types.ts';
import { readStorage, writeStorage } from '../util/storage.ts';
import { RpcError, type Socket } from './socket.ts';
import { isFramed, roomId } from './url.ts';

const MAIN_CONTROL_KEY = `control:${MAIN_ROOM}`;
const CONTROL_KEY = `control:${roomId}`;
const WATCH_KEY = `watch:${roomId}`;
/** A token from a link or the token form that the server has not validated yet. */
const PENDING_KEY = `untried:${roomId}`;

export type AccessLevel = 'control' | 'watch' | 'none';

/** Takes precedence over local storage. A framed page has no other tokens. */
const pageTokens = new Map<string, string | null>();

/** The state of the current WebSocket connection. */
let connection: { handshakeToken: string | null; hasControl: boolean } = { handshakeToken: null, hasControl: false };

function readToken(key: string): string | null {
  return isFramed || pageTokens.has(key) ? (pageTokens.get(key) ?? null) : readStorage(key);
}

function writeToken(key: string, token: string | null): void {
  // A token that this room rejects may still be valid in the main room.
  if (isFramed || (key === MAIN_CONTROL_KEY && roomId !== MAIN_ROOM)) pageTokens.set(key, token);
  else writeStorage(key, token);
}

const getBestToken = () => readToken(MAIN_CONTROL_KEY) ?? readToken(CONTROL_KEY) ?? readToken(WATCH_KEY);

export function addPendingToken(token: string): void {
  writeToken(PENDING_KEY, token);
}

/** The headers for an HTTP request to this room, with the stored token of the highest access level. */
export function getAuthHeaders(): Record<string, string> {
  const token = getBestToken();
  // A header value is a byte string, with one character for each UTF-8 byte.
  return token === null ? {} : { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(token))}` };
}

/**
 * Resets the connection state, and returns the subprotocols that carry the token, if any. A pending token goes first,
 * since it can be validated only before another token grants control. A full server rejects it unless it grants
 * control, so it alternates with the best known token by `failedHandshakeCount`.
 */
export function prepareHandshake(failedHandshakeCount: number): string[] {
  const token = (failedHandshakeCount % 2 === 0 ? readToken(PENDING_KEY) : null) ?? getBestToken();
  connection = { handshakeToken: token, hasControl: false };
  if (token === null) return [];
  const hexBytes = Array.from(new TextEncoder().encode(token), (byte) => byte.toString(16).padStart(2, '0'));
  return [`quadscope.bearer.${hexBytes.join('')}`];
}

async function unlock(socket: Socket, token: string): Promise<AccessLevel> {
  try {
    const { can_control } = await socket.call('control.unlock', { token });
    return can_control ? 'control' : 'watch';
  } catch (error) {
    if (error instanceof RpcError && (error.code === UNAUTHORIZED || error.code === INVALID_PARAMS)) return 'none';
    throw error;
  }
}

/**
 * Sends each stored token to `control.unlock`, deletes the rejected ones, and stores the pending token by its access
 * level. Returns that level, if there was a pending token and this connection could validate it.
 */
export async function validateTokens(socket: Socket): Promise<AccessLevel | undefined> {
  const keys = [PENDING_KEY, MAIN_CONTROL_KEY, CONTROL_KEY, WATCH_KEY];
  let pendingAccessLevel: AccessLevel | undefined;
  // The handshake's token is already in effect, so a token sent before it would appear to have its access level.
  for (const token of new Set([connection.handshakeToken, ...keys.map(readToken)])) {
    if (token === null) continue;
    const accessLevel = await unlock(socket, token);
    // On a connection that has control, `control.unlock` reports control for any token.
    const isConclusive = accessLevel === 'none' || !connection.hasControl;
    connection.hasControl ||= accessLevel === 'control';
    if (isConclusive && token === readToken(PENDING_KEY)) {
      pendingAccessLevel = accessLevel;
      writeToken(PENDING_KEY, null);
      if (accessLevel !== 'none') writeToken(accessLevel === 'control' ? CONTROL_KEY : WATCH_KEY, token);
    }
    for (const key of keys) {
      if (accessLevel === 'none' && readToken(key) === token) writeToken(key, null);
    }
  }
  return pendingAccessLevel;
}
