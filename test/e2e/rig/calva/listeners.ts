/** An event as Calva delivers it: synchronously, with no replay, swallowing what listeners throw. */
export function listeners() {
  const all = new Set<(event) => void>();
  return {
    add(listener) {
      all.add(listener);
      return { dispose: () => void all.delete(listener) };
    },
    fire(event) {
      for (const listener of all) {
        try {
          listener(event);
        } catch {
          // One listener's fault must not reach the others.
        }
      }
    },
  };
}
