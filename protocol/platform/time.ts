/** Settles like `work`, or like `late()` once `ms` have passed. The work itself goes on. */
export async function within<T, L>(ms: number, work: PromiseLike<T>, late: () => L): Promise<T | L> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<void>((resolve) => (timer = setTimeout(resolve, ms))).then(late);
  try {
    return await Promise.race([work, deadline]);
  } finally {
    clearTimeout(timer);
  }
}

/** Like `within`, but being late is an error. */
export const before = <T>(ms: number, work: PromiseLike<T>, error: () => Error): Promise<T> =>
  within(ms, work, (): never => {
    throw error();
  });

export const endsWithin = (ms: number, work: Promise<unknown>): Promise<boolean> =>
  within(
    ms,
    work.then(() => true),
    () => false,
  );
