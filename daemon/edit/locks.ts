const tails = new Map<string, Promise<unknown>>();

/** Runs `work` when all earlier work on any of these files is over. Taking them all at once rules out deadlock. */
export async function withFiles<T>(paths: string[], work: () => Promise<T>): Promise<T> {
  // Where case matters, two files that differ only in it take turns needlessly, which is cheaper than asking.
  const keys = paths.map((path) => path.normalize().toLowerCase());
  const turn = Promise.allSettled(keys.flatMap((key) => tails.get(key) ?? [])).then(work);
  for (const key of keys) tails.set(key, turn);
  try {
    return await turn;
  } finally {
    for (const key of keys) if (tails.get(key) === turn) tails.delete(key);
  }
}
