// The part of a write that goes through an editor.
import { Failure } from '../../protocol/failure';
import { EditBuffer, SaveBuffer } from '../../protocol/messages/window';
import type { Splice } from '../clojure/syntax/splice';
import { WINDOW_ANSWER_MS } from '../editor/window';
import { readBytes } from '../project/disk';
import type { OpenBuffer } from '../project/documents';
import { stageAndSwap, type Swap } from './swap';
import type { Write } from './write';

/** Saving a buffer would let the editor reformat it, so such a clean one is written on disk and reloads. */
export function bufferFor({ document: { buffer }, text }: Write): OpenBuffer | undefined {
  return buffer && text !== undefined && (buffer.dirty || !buffer.reformatsOnSave) ? buffer : undefined;
}

/** Gives the buffer's new version. */
export async function editBuffer(
  { window }: OpenBuffer,
  path: string,
  version: number,
  changes: Splice[],
): Promise<number> {
  const edited = await window.ask(EditBuffer, { path, version, changes, expires: Date.now() + WINDOW_ANSWER_MS / 2 });
  if (edited) return edited.version;
  throw new Failure(`${path} changed while the edit was being made, so nothing was written.`, 'Send the edit again.');
}

/** Whether it is saved. A buffer that also holds the user's changes is left alone. */
export async function saveBuffer(buffer: OpenBuffer, version: number, swap: Swap): Promise<boolean> {
  if (buffer.dirty) return false;
  try {
    const { saved, altered } = await buffer.window.ask(SaveBuffer, { path: swap.path, version });
    if (saved && altered) await stageAndSwap({ ...swap, from: readBytes(swap.path) });
    return saved;
  } catch {
    return false;
  }
}
