// One file's part in a batch, and its two other shapes: the swap on disk and the journal's record.
import { statSync } from 'node:fs';
import { applySplices, type Splice } from '../clojure/syntax/splice';
import type { Document } from '../project/documents';
import { digestOf } from './digest';
import { backward, forward, hunksOf } from './hunks';
import type { FileRecord } from './record';
import { missingFolder, type Swap } from './swap';

export interface Write extends Pick<FileRecord, 'mode' | 'hasBom' | 'ownFolder'> {
  document: Document;
  /** Undefined removes the file. */
  text: string | undefined;
  splices: Splice[];
}

export function writeOf(document: Document, splices: Splice[]): Write {
  return { document, splices, text: applySplices(document.text ?? '', splices) };
}

export function removalOf(document: Document, ownFolder: string | undefined): Write {
  const { path, text = '', disk } = document;
  const traits = { mode: disk && statSync(path).mode, hasBom: disk?.bomBytes ? (true as const) : undefined };
  return { document, text: undefined, splices: [{ start: 0, end: text.length, text: '' }], ownFolder, ...traits };
}

/** By its splices, as comparing the whole texts would copy a large file. */
export const isChanged = ({ document, text, splices }: Write): boolean =>
  document.text === undefined ||
  text === undefined ||
  splices.some(({ start, end, text: added }) => added !== document.text!.slice(start, end));

/** The file's own bytes around the new ones, which also spares encoding a large file again. */
function bytesOf({ document: { disk, buffer }, text, splices, hasBom }: Write): Buffer | undefined {
  if (text === undefined) return undefined;
  if (!disk || buffer?.dirty) return Buffer.from(hasBom ? `\uFEFF${text}` : text);
  const isAscii = disk.text.length === disk.bytes.length - disk.bomBytes;
  const bytesIn = (start: number, end: number): number =>
    isAscii ? end - start : Buffer.byteLength(disk.text.slice(start, end));
  const parts: Buffer[] = [];
  let [kept, keptBytes, offset] = [0, 0, disk.bomBytes];
  for (const { start, end, text: added } of splices) {
    offset += bytesIn(kept, start);
    parts.push(disk.bytes.subarray(keptBytes, offset), Buffer.from(added));
    keptBytes = offset += bytesIn(start, end);
    kept = end;
  }
  return Buffer.concat([...parts, disk.bytes.subarray(keptBytes)]);
}

export function swapOf(write: Write, temporary: string): Swap {
  const { path, disk } = write.document;
  return { path, temporary, from: disk?.bytes, to: bytesOf(write), mode: write.mode };
}

export function recordOf({ document, splices, mode, hasBom, ownFolder }: Write, { to }: Swap): FileRecord {
  const { path, text, disk, buffer } = document;
  const bomBytes = hasBom ? 3 : buffer?.dirty ? 0 : disk?.bomBytes;
  return {
    path,
    hunks: hunksOf(text ?? '', splices),
    digest: to && digestOf(bomBytes ? to.subarray(bomBytes) : to),
    created: text === undefined || undefined,
    unsaved: (to && buffer?.dirty) || undefined,
    ownFolder: text === undefined ? missingFolder(path) : ownFolder,
    mode,
    hasBom,
  };
}

export const isAsLeft = (file: FileRecord, { text }: Document): boolean =>
  text === undefined ? file.digest === undefined : digestOf(text) === file.digest;

/** The write that takes a change back, for a document that is as the change left it. */
export function reversalOf(file: FileRecord, document: Document): Write {
  if (file.created) return removalOf(document, file.ownFolder);
  return { ...writeOf(document, backward(file.hunks)), mode: file.mode, hasBom: file.hasBom };
}

/** The write that makes a change, if the document is as it was before. */
export function repetitionOf(file: FileRecord, document: Document): Write | undefined {
  const { text } = document;
  if (Boolean(file.created) !== (text === undefined)) return undefined;
  if (file.digest === undefined)
    return text === file.hunks[0]?.before ? removalOf(document, file.ownFolder) : undefined;
  if (!file.hunks.every(({ start, before }) => (text ?? '').startsWith(before, start))) return undefined;
  const write = { ...writeOf(document, forward(file.hunks)), mode: file.mode, hasBom: file.hasBom };
  return digestOf(write.text!) === file.digest ? write : undefined;
}
