/** Converts between offsets and lines. Lines and columns count from 1, and only "\n" ends a line. */
export class Lines {
  readonly count: number;
  private readonly source: string;
  private readonly starts = [0];

  constructor(text: string) {
    this.source = text;
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.starts.push(at + 1);
    this.count = this.starts.length;
  }

  lineAt(offset: number): number {
    let low = 1;
    let high = this.count;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.starts[middle]! <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** A line past the last one starts at the end of the text. */
  start(line: number): number {
    return this.starts[Math.max(line, 1) - 1] ?? this.source.length;
  }

  /** Where the line's text ends, before its "\r\n" or "\n". */
  end(line: number): number {
    if (line >= this.count) return this.source.length;
    const newline = this.start(line + 1) - 1;
    return this.source[newline - 1] === '\r' ? newline - 1 : newline;
  }

  text(line: number): string {
    return this.source.slice(this.start(line), this.end(line));
  }

  position(offset: number): { line: number; column: number } {
    const line = this.lineAt(offset);
    return { line, column: offset - this.start(line) + 1 };
  }
}
