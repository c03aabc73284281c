/** Returns a deterministic generator of numbers in [0, 1): the Lehmer generator MINSTD. */
export function createRandom(seed) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}
