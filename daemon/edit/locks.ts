const tails = new Map<string, Promise<unknown>>();

/** Runs `work` when all earlier work on any of these files is over. Taking them all at once rules out deadlock. */
export async function withFiles<T>(paths: string[], work: () => Promise<T>): Promise<T> {
  const turn = Promise.allSettled(paths.flatMap((path) => tails.get(path) ?? [])).then(work);
  for (const path of paths) tails.set(path, turn);
  try {
    return await turn;
  } finally {
    for (const path of paths) if (tails.get(path) === turn) tails.delete(path);
  }
}
