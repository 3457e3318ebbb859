// Helpers for the files that the daemon keeps. One that cannot be read is set aside, never deleted.
export const asideName = (path: string): string => `${path}.unreadable-${Date.now()}`;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
