import type { Readable } from 'node:stream';

export interface LineReader {
  /** May be changed between lines. */
  maxBytes: number;
  onLine(line: string): void;
  /** Called as soon as a line passes `maxBytes`. The rest of it is skipped, not buffered. */
  onTooLong?(): void;
  /** Called at the end of such a line, with its first and last bytes. */
  onSkipped?(start: string, end: string): void;
}

const NEWLINE = 10;
const EXCERPT_BYTES = 256;

/** Like readline, which cannot bound a line's length. */
export function readLines(input: Readable, reader: LineReader): void {
  let pieces: Buffer[] = [];
  let length = 0;

  const add = (piece: Buffer): void => {
    const wasTooLong = length > reader.maxBytes;
    pieces.push(piece);
    length += piece.length;
    if (length <= reader.maxBytes) return;
    pieces = [Buffer.concat(pieces, EXCERPT_BYTES), Buffer.concat(pieces.slice(-2)).subarray(-EXCERPT_BYTES)];
    if (!wasTooLong) reader.onTooLong?.();
  };

  const endLine = (): void => {
    const [ended, isTooLong] = [pieces, length > reader.maxBytes];
    [pieces, length] = [[], 0];
    if (isTooLong) return reader.onSkipped?.(ended[0]!.toString(), ended[1]!.toString());
    const line = (ended.length === 1 ? ended[0]! : Buffer.concat(ended)).toString().trim();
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
}
