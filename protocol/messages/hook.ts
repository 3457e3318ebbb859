// What `calva-bd hook` tells the daemon about an edit that an agent made with its own tools.
import { request } from './daemon';

export interface Replacement {
  old: string;
  new: string;
  all?: boolean;
}

export interface EditedFile {
  /** Absolute. */
  path: string;
  /** The text before the edit, if the agent sent it. */
  before?: string;
  /** What the edit replaced, in order. Absent when it wrote the whole file. */
  replacements?: Replacement[];
}

export interface AgentEdit {
  agent: string;
  /** The folders that the agent works in. A file outside their projects is left alone. */
  places: string[];
  files: EditedFile[];
  /** Cursor reports an edit in one event and takes the answer in another, so the daemon holds it in between. */
  turn?: { conversation: string; canAnswer: boolean };
}

/** Answers with what the model should be told, which is empty after a clean edit. */
export const ReviewEdit = request<AgentEdit, string>('hook/review');
