// A document is the text that the user sees: a window's buffer when there is one, or else the disk.
import { Failure } from '../../protocol/failure';
import { type BufferState, ReadBuffer } from '../../protocol/messages/window';
import type { Window } from '../editor/window';
import { missingFile } from './access';
import { type DiskFile, MAX_FILE_BYTES, readDisk, tooLarge } from './disk';

export interface OpenBuffer extends BufferState {
  window: Window;
}

export interface Document {
  path: string;
  /** Undefined when there is no such file. */
  text: string | undefined;
  disk?: DiskFile;
  buffer?: OpenBuffer;
}

/** `windows` are all windows, the one focused last first. */
export async function readDocument(windows: Window[], path: string): Promise<Document> {
  const showing = windows.filter((window) => window.documents.has(path));
  const answers = await Promise.all(
    showing.map(async (window) => {
      const state = await window.ask(ReadBuffer, { path });
      return state ? [{ ...state, window }] : [];
    }),
  );
  const dirty = answers.flat().filter((buffer) => buffer.dirty);
  if (dirty.length > 1) {
    throw new Failure(`${path} has unsaved changes in more than one window.`, 'Ask the user to save or revert one.');
  }
  const disk = readDisk(path);
  // A clean buffer that differs from the disk is about to be reloaded, or has had its line endings evened out.
  const buffer = dirty[0] ?? answers.flat().find(({ text }) => text === disk?.text);
  if (buffer && buffer.text.length > MAX_FILE_BYTES) throw tooLarge(path);
  return { path, text: buffer?.text ?? disk?.text, disk, buffer };
}

/** The texts of the wanted documents that have unsaved changes. Of two, the window focused last has its say. */
export async function unsavedTexts(
  windows: Window[],
  isWanted: (path: string) => boolean,
): Promise<Map<string, string>> {
  const asked = windows.toReversed().flatMap((window) =>
    [...window.documents].filter(isWanted).map(async (path) => {
      const state = await window.ask(ReadBuffer, { path });
      return state?.dirty && state.text.length <= MAX_FILE_BYTES ? [[path, state.text] as const] : [];
    }),
  );
  return new Map((await Promise.all(asked)).flat());
}

export function requireText({ path, text }: Document, folder: string): string {
  if (text === undefined) throw missingFile(folder, path);
  return text;
}
