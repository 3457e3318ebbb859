import { createHash } from 'node:crypto';

/** The bytes that one edit writes are those that the next replaces, so each is hashed once. */
const known = new WeakMap<Buffer, string>();

export function digestOf(content: string | Buffer): string {
  const isText = typeof content === 'string';
  const digest = (!isText && known.get(content)) || createHash('sha1').update(content).digest('base64');
  if (!isText) known.set(content, digest);
  return digest;
}
