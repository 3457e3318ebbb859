// What the CLI asks about the journal of edits.
import { type Place, request } from './daemon';

export interface EditSummary {
  id: string;
  time: number;
  who: string;
  files: string[];
}

export interface ShownEdit extends EditSummary {
  diff: string;
}

/** Newest first. */
export const ListEdits = request<{ place: Place; limit: number }, EditSummary[]>('edits/list');
export const ShowEdit = request<{ place: Place; id: string }, ShownEdit>('edits/show');
