import { MB } from '../../../protocol/limits';

/** Enough to hold printed images, which leave the text before the reply is measured. */
const MAX_KEPT = 4 * MB;
const EXCERPT = 4000;

export const cutMarker = (count: number): string => `\n…[${count} characters cut]…\n`;

/** What an evaluation printed: all of it, or past a bound its head, its tail and a count. */
export class Capture {
  private head = '';
  private tail = '';
  private length = 0;

  get isCut(): boolean {
    return this.length > MAX_KEPT;
  }

  add(text: string): void {
    const wasCut = this.isCut;
    this.length += text.length;
    if (wasCut) {
      this.tail += text;
      if (this.tail.length > 16 * EXCERPT) this.tail = this.tail.slice(-EXCERPT);
      return;
    }
    this.head += text;
    if (this.isCut) [this.head, this.tail] = [this.head.slice(0, EXCERPT), this.head.slice(-EXCERPT)];
  }

  removeEnd(text: string): void {
    if (this.isCut || !text || !this.head.endsWith(text)) return;
    this.head = this.head.slice(0, -text.length);
    this.length -= text.length;
  }

  toString(): string {
    return this.isCut ? this.head + cutMarker(this.length - 2 * EXCERPT) + this.tail.slice(-EXCERPT) : this.head;
  }
}
