import type { Readable } from 'node:stream';

export interface LineReader {
  /** May be changed between lines. */
  maxBytes: number;
  onLine(line: string): void;
  /** Called once for a line past `maxBytes`, with its first bytes. The rest is skipped, not buffered. */
  onTooLong(start: string): void;
}

const NEWLINE = 10;

/** Like readline, which cannot bound a line's length. */
export function readLines(input: Readable, reader: LineReader): void {
  let pieces: Buffer[] = [];
  let length = 0;
  let skipping = false;

  const add = (piece: Buffer): void => {
    if (skipping) return;
    pieces.push(piece);
    length += piece.length;
    if (length <= reader.maxBytes) return;
    skipping = true;
    reader.onTooLong(Buffer.concat(pieces, Math.min(length, 1024)).toString());
    pieces = [];
  };

  const endLine = (): void => {
    const line = (pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces)).toString().trim();
    [pieces, length, skipping] = [[], 0, false];
    if (line) reader.onLine(line);
  };

  input.on('data', (chunk: Buffer) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0 && !input.destroyed; start = end + 1) {
      add(chunk.subarray(start, end));
      endLine();
    }
    if (start < chunk.length) add(chunk.subarray(start));
  });
  input.on('end', endLine);
}
