import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Decoder, encode } from '../../daemon/repl/nrepl/bencode';

const SEEDED = { seed: 11, numRuns: 500 };
const text = fc.string({ unit: 'grapheme' });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    text,
    fc.integer(),
    fc.array(tie('value')),
    fc.dictionary(text, tie('value'), { noNullPrototype: true }),
  ),
}));

test('messages survive being split at any byte', () => {
  fc.assert(
    fc.property(fc.array(value), fc.integer({ min: 1, max: 20 }), (messages: any[], size) => {
      const [bytes, decoded] = [Buffer.concat(messages.map(encode)), [] as unknown[]];
      const decoder = new Decoder((message) => decoded.push(message));
      for (let at = 0; at < bytes.length; at += size) decoder.push(bytes.subarray(at, at + size));
      expect(decoded).toEqual(messages);
    }),
    SEEDED,
  );
});

test('other bytes are decoded or refused by name', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'dlie:-0129x') }), (noise) => {
      try {
        new Decoder(() => {}).push(Buffer.from(noise));
      } catch (error: any) {
        expect(error.message).toMatch(/malformed|too long|unexpected byte/);
      }
    }),
    SEEDED,
  );
  expect(() => new Decoder(() => {}).push(Buffer.from('l'.repeat(20_000)))).toThrow('too deep');
});
