// Holds the values that localStorage rejects, as it does when site data is blocked.
const fallback = new Map<string, string | null>();

// The path distinguishes servers that share a proxy's origin.
const fullKey = (key: string) => `quadscope:${new URL('.', location.href).pathname}:${key}`;

export function readStorage(key: string): string | null {
  try {
    return fallback.get(key) ?? localStorage.getItem(fullKey(key));
  } catch {
    return null;
  }
}

export function writeStorage(key: string, value: string | null): void {
  fallback.delete(key);
  try {
    if (value === null) localStorage.removeItem(fullKey(key));
    else localStorage.setItem(fullKey(key), value);
  } catch {
    fallback.set(key, value);
  }
}
