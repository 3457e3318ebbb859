// A file's write once it is planned and verified, whether from edits or from computed splices.
import type { FilePlan } from '../clojure/edit/file-plan';
import { MAX_FILE_BYTES, tooLarge } from '../project/disk';
import type { Document } from '../project/documents';
import { type Write, writeOf } from './write';

export interface PlannedFile extends Write, Omit<FilePlan, 'bad'> {
  /** Set once it is written. False when the text is only in an editor's buffer. */
  saved?: boolean;
}

export function plannedFile(document: Document, plan: FilePlan): PlannedFile {
  const write = writeOf(document, plan.splices);
  const text = write.text!;
  if (text.length > MAX_FILE_BYTES / 3 && Buffer.byteLength(text) > MAX_FILE_BYTES) throw tooLarge(document.path);
  return { ...plan, ...write };
}

export const wasRepaired = ({ placed }: PlannedFile): boolean => placed.some(({ repairs }) => repairs.length > 0);
