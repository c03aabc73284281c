import { MAIN_ROOM } from '../protocol/types.ts';

export const roomId = new URLSearchParams(location.search).get('room') || MAIN_ROOM;

/** Whether another page embeds this one, which makes clickjacking possible. */
export const isFramed = window.top !== window.self;

/** `path` is relative to the page, so it works under a proxy's sub-path. */
function resolveRoomUrl(path: string, room: string): URL {
  const url = new URL(path, location.href);
  if (room !== MAIN_ROOM) url.searchParams.set('room', room);
  return url;
}

export const getPageUrl = (room = roomId) => resolveRoomUrl('.', room);

/** The URL for any request of this page to the server. With `framed`, the server grants no control by loopback. */
export function getRouteUrl(route: string, room = roomId): URL {
  const url = resolveRoomUrl(route, room);
  if (isFramed) url.searchParams.set('framed', 'true');
  return url;
}

// Not URLSearchParams, which would read a token's "+" as a space.
const getFragmentFields = (url: string) => (url.split('#')[1] ?? '').split('&').filter(Boolean);

export function readFragment(name: string, url = location.href): string | null {
  const value = getFragmentFields(url)
    .find((field) => field.startsWith(`${name}=`))
    ?.slice(name.length + 1);
  try {
    return value ? decodeURIComponent(value) : null;
  } catch {
    return value ?? null;
  }
}

/** `value` is not encoded, so it must be URL-safe. */
export function writeFragment(name: string, value: string | null): void {
  const url = new URL(location.href);
  const others = getFragmentFields(url.href).filter((field) => !field.startsWith(`${name}=`));
  url.hash = (value === null ? others : [...others, `${name}=${value}`]).join('&');
  if (url.href !== location.href) history.replaceState(null, '', url);
}

/** Reads a field and removes it from the URL fragment. */
export function takeFragment(name: string): string | null {
  const value = readFragment(name);
  writeFragment(name, null);
  return value;
}
