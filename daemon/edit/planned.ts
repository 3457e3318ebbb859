// A file's write once it is planned and verified, whether from edits or from computed splices.
import type { FilePlan } from '../clojure/edit/file-plan';
import type { Splice } from '../clojure/syntax/splice';
import { MAX_FILE_BYTES, tooLarge } from '../project/disk';
import type { Document } from '../project/documents';
import { type Write, writeOf } from './write';

export interface PlannedFile extends Write, Omit<FilePlan, 'bad'> {
  /** Set once it is written. False when the text is only in an editor's buffer. */
  saved?: boolean;
}

/** From the splices, as measuring the new text would copy a large file. */
function sizeAfter({ text = '', disk, buffer }: Document, splices: Splice[]): number {
  const size = disk && !buffer?.dirty ? disk.bytes.length : Buffer.byteLength(text);
  return splices.reduce(
    (sum, one) => sum + Buffer.byteLength(one.text) - Buffer.byteLength(text.slice(one.start, one.end)),
    size,
  );
}

export function plannedFile(document: Document, plan: FilePlan): PlannedFile {
  if (sizeAfter(document, plan.splices) > MAX_FILE_BYTES) throw tooLarge(document.path);
  return { ...plan, ...writeOf(document, plan.splices) };
}

export const wasRepaired = ({ placed }: PlannedFile): boolean => placed.some(({ repairs }) => repairs.length > 0);
