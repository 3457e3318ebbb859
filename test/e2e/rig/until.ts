import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until `probe` gives something truthy, and resolves to that. */
export async function until<T>(probe: () => T | Promise<T>, what = String(probe), timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const found = await probe();
    if (found) return found;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}.`);
    await sleep(25);
  }
}
