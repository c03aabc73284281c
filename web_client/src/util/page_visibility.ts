export const isPageHidden = () => document.hidden;

export function onVisibilityChange(listener: () => void): void {
  document.addEventListener('visibilitychange', listener);
}
