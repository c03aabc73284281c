import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export function findProgram(...names) {
  const candidates = names.flatMap((name) =>
    process.env.PATH.split(delimiter).map((directory) => join(directory, name)),
  );
  const path = candidates.find((candidate) => existsSync(candidate));
  if (!path) throw new Error(`${names[0]} is not on the PATH`);
  return path;
}

export const launchOptions = {
  executablePath: findProgram('chromium', 'chromium-browser'),
  args: ['--disable-background-networking'],
};

const phone = { deviceScaleFactor: 3, hasTouch: true, isMobile: true };

export const screens = {
  desktop: { viewport: { width: 1440, height: 900 }, deviceScaleFactor: 1 },
  portrait: { viewport: { width: 390, height: 844 }, ...phone },
  landscape: { viewport: { width: 844, height: 390 }, ...phone },
};

/** For 3D scenes, since the time of software WebGL is proportional to the pixel count. */
export const small = { viewport: { width: 720, height: 360 }, reducedMotion: 'reduce' };
