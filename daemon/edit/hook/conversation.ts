// Cursor's edits, between the event that describes one and the event whose answer reaches the model.
import type { EditedFile } from '../../../protocol/messages/hook';
import { digestOf } from '../digest';

const MOST_CONVERSATIONS = 50;
const MOST_FILES = 200;

/** Sets the entry as the newest, and drops the oldest beyond `most`. */
function keep<Value>(map: Map<string, Value>, key: string, value: Value, most: number): Value {
  map.delete(key);
  map.set(key, value);
  if (map.size > most) map.delete(map.keys().next().value!);
  return value;
}

export class Conversation {
  private readonly waiting = new Map<string, EditedFile>();
  private readonly reviewed = new Map<string, string>();

  hold(files: EditedFile[]): void {
    for (const { path, replacements } of files) {
      const earlier = this.waiting.has(path) ? this.waiting.get(path)!.replacements : [];
      keep(
        this.waiting,
        path,
        { path, replacements: earlier && replacements && [...earlier, ...replacements] },
        MOST_FILES,
      );
    }
  }

  /** The edits that were held, which say more than `files` do, and the rest of `files`. */
  release(files: EditedFile[]): EditedFile[] {
    const all = [...this.waiting.values(), ...files.filter(({ path }) => !this.waiting.has(path))];
    this.waiting.clear();
    return all;
  }

  /** Cursor may also run Claude Code's hooks, and then one edit comes twice. */
  hasReviewed(path: string, text: string): boolean {
    return this.reviewed.get(path) === digestOf(text);
  }

  noteReviewed(path: string, text: string): void {
    keep(this.reviewed, path, digestOf(text), MOST_FILES);
  }
}

const conversations = new Map<string, Conversation>();

export const conversationOf = (id: string): Conversation =>
  keep(conversations, id, conversations.get(id) ?? new Conversation(), MOST_CONVERSATIONS);
