// Helpers that compute the expected results of queries, and compare results.
export const sortNumeric = (ids) => [...ids].sort((a, b) => a - b);
export const boxesIntersect = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
