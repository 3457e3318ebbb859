export type Value = string | number | Value[] | Dictionary;
export interface Dictionary {
  [key: string]: Value | undefined;
}

export const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

const MAX_DEPTH = 10_000;
const MAX_DIGITS = 20;
/** Longer strings keep their start and lose the rest, so that one huge value cannot exhaust the daemon. */
const MAX_STRING_BYTES = 32 * 1024 * 1024;

const [COLON, MINUS, ZERO, NINE, DICTIONARY, END, INTEGER, LIST] = Buffer.from(':-09deil');

function serialize(value: Value): string {
  if (typeof value === 'string') return `${Buffer.byteLength(value)}:${value}`;
  if (typeof value === 'number') return `i${Math.trunc(value)}e`;
  if (Array.isArray(value)) return `l${value.map(serialize).join('')}e`;
  const pairs = Object.entries(value).map(([key, item]) =>
    item === undefined ? '' : serialize(key) + serialize(item),
  );
  return `d${pairs.join('')}e`;
}

export const encode = (value: Value): Buffer => Buffer.from(serialize(value));

interface Open {
  items: Value[];
  isDictionary: boolean;
}

function close({ items, isDictionary }: Open): Value {
  if (!isDictionary) return items;
  const pairs: [string, Value | undefined][] = [];
  for (let i = 0; i < items.length; i += 2) {
    const key = items[i];
    if (typeof key === 'object' || i + 1 === items.length) throw new Error('a dictionary is malformed');
    pairs.push([String(key), items[i + 1]]);
  }
  return Object.fromEntries(pairs);
}

/** Decodes a stream in one pass, wherever its chunks are split. `push` throws on bytes that are not bencode. */
export class Decoder {
  private readonly open: Open[] = [];
  private digits = '';
  private inInteger = false;
  private missingBytes = 0;
  private pieces: Buffer[] = [];
  private keptBytes = 0;

  constructor(private readonly onMessage: (message: Value) => void) {}

  push(chunk: Buffer): void {
    let at = 0;
    while (at < chunk.length) {
      if (this.missingBytes > 0) at = this.takeString(chunk, at);
      else this.takeByte(chunk[at++]!);
    }
  }

  private takeString(chunk: Buffer, at: number): number {
    const piece = chunk.subarray(at, at + this.missingBytes);
    this.missingBytes -= piece.length;
    if (this.keptBytes < MAX_STRING_BYTES) {
      this.pieces.push(piece);
      this.keptBytes += piece.length;
    }
    if (this.missingBytes === 0) {
      const bytes = this.pieces.length === 1 ? this.pieces[0]! : Buffer.concat(this.pieces);
      this.pieces = [];
      this.keptBytes = 0;
      this.emit(bytes.toString());
    }
    return at + piece.length;
  }

  private takeByte(byte: number): void {
    const isSign = byte === MINUS && this.inInteger && this.digits === '';
    if (isSign || (byte >= ZERO! && byte <= NINE!)) {
      if (this.digits.length >= MAX_DIGITS) throw new Error('a number is too long');
      this.digits += String.fromCharCode(byte);
    } else if (this.inInteger || this.digits) {
      this.endNumber(byte);
    } else if (byte === INTEGER) {
      this.inInteger = true;
    } else if (byte === LIST || byte === DICTIONARY) {
      if (this.open.push({ items: [], isDictionary: byte === DICTIONARY }) > MAX_DEPTH) throw new Error('too deep');
    } else if (byte === END && this.open.length > 0) {
      this.emit(close(this.open.pop()!));
    } else {
      throw new Error(`unexpected byte ${byte}`);
    }
  }

  private endNumber(byte: number): void {
    const { inInteger } = this;
    const number = parseInt(this.digits);
    if (byte !== (inInteger ? END : COLON) || Number.isNaN(number)) throw new Error('a number is malformed');
    this.digits = '';
    this.inInteger = false;
    if (inInteger) this.emit(number);
    else if (number === 0) this.emit('');
    else this.missingBytes = number;
  }

  private emit(value: Value): void {
    const parent = this.open.at(-1);
    if (parent) parent.items.push(value);
    else this.onMessage(value);
  }
}
