/** Stroked paths on a 20 x 20 grid. */
const PATHS = {
  pause: 'M7 4.5v11M13 4.5v11',
  play: 'M6 4l10 6-10 6z',
  step: 'M5 5l7 5-7 5zM15.5 5v10',
  reset: 'M4 10a6 6 0 1 0 2-4.5L3.5 8M3.5 4v4h4',
  box: 'M3 5h14v10H3z',
  circle: 'M3.5 10a6.5 6.5 0 1 0 13 0 6.5 6.5 0 1 0-13 0',
  nearest: 'M10 10L5 5M10 10l6-2M10 10l-2 6M3.5 3.5h2v2h-2zM15 7h2v2h-2zM7 15h2v2H7z',
  tour: 'M10 10C8 6 2.5 5.5 2.5 10S8 14 10 10s7.5-4.5 7.5 0S12 14 10 10',
  centre: 'M7 7h6v6H7zM10 2v2.5M10 15.5V18M2 10h2.5M15.5 10H18',
  plus: 'M10 5v10M5 10h10',
  minus: 'M5 10h10',
  fit: 'M4 8V4h4M12 4h4v4M16 12v4h-4M8 16H4v-4',
  share: 'M3.5 3.5h5v5h-5zM11.5 3.5h5v5h-5zM3.5 11.5h5v5h-5zM11.5 11.5h2v2h3v3M11.5 16.5h2',
  viewers: 'M2 10c4-7 12-7 16 0-4 7-12 7-16 0M8 10a2 2 0 1 0 4 0 2 2 0 1 0-4 0',
  back: 'M16 10H4M9 5l-5 5 5 5',
  open: 'M10 13V3.5M6.5 7L10 3.5 13.5 7M3.5 12.5v4h13v-4',
  download: 'M10 3.5V13M6.5 9.5L10 13l3.5-3.5M3.5 12.5v4h13v-4',
  explain: 'M3.5 3.5h13v13h-13zM10 3.5v13M3.5 10h13M13.25 10v6.5M10 13.25h6.5',
  tune: 'M4 15a7 7 0 1 1 12 0M10 11.5L13 7',
  forward: 'M4 10h12M11 5l5 5-5 5',
  dice: 'M4 4h12v12H4zM7.2 7.2h.1M12.8 7.2h.1M10 10h.1M7.2 12.8h.1M12.8 12.8h.1',
  camera: 'M2.5 6h10v8h-10zM12.5 9l5-2.5v7l-5-2.5',
  orbit: 'M10 3l6 3.5v7L10 17l-6-3.5v-7zM4 6.5l6 3.5 6-3.5M10 10v7',
  lock: 'M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3M10 12.2v1.6',
  close: 'M5 5l10 10M15 5L5 15',
};

export type IconName = keyof typeof PATHS;

export function createIcon(name: IconName): SVGElement {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.setAttribute('viewBox', '0 0 20 20');
  svg.setAttribute('aria-hidden', 'true');
  svg.appendChild(document.createElementNS(namespace, 'path')).setAttribute('d', PATHS[name]);
  return svg;
}
