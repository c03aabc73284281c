/** Runs `action` at once, then at most once each `ms`. The last request is never lost. */
export function throttle(ms: number, action: () => void): () => void {
  let isThrottled = false;
  let isPending = false;
  const request = () => {
    isPending = isThrottled;
    if (isThrottled) return;
    isThrottled = true;
    setTimeout(() => {
      isThrottled = false;
      if (isPending) request();
    }, ms);
    action();
  };
  return request;
}
