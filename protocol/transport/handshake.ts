// The first three lines on a folder's MCP socket. Each side proves that it knows the secret without sending it:
//   relay:  calva-bd <nonce>
//   server: calva-bd <nonce> <proof>
//   relay:  calva-bd <proof> <caller, as JSON>
// Proofs cover the folder and the port, so they are of no use to, or for, any other server.
import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import type { Caller, Served } from '../messages/daemon';

export const MAX_HANDSHAKE_BYTES = 64 * 1024;

export const randomToken = (): string => randomBytes(32).toString('hex');

export function sameSecret(a: string, b: string): boolean {
  const [left, right] = [Buffer.from(a), Buffer.from(b)];
  return left.length === right.length && timingSafeEqual(left, right);
}

const sign = (secret: string, facts: unknown[]): string =>
  createHmac('sha256', secret).update(JSON.stringify(facts)).digest('hex');

/** The daemon's answer to a challenge on its private socket. */
export const daemonProof = (secret: string, nonce: string): string => sign(secret, ['daemon', nonce]);

const prove = (secret: string, { folder, port }: Served, ...facts: string[]): string =>
  sign(secret, [folder, port, ...facts]);

export function greet(
  secret: string,
  served: Served,
  caller: Caller,
): { greeting: string; answer(challenge: string): string | undefined } {
  const ours = randomToken();
  return {
    greeting: `calva-bd ${ours}`,
    answer(challenge) {
      const [, theirs, proof] = /^calva-bd (\w{64}) (\w{64})$/.exec(challenge) ?? [];
      if (!theirs || !sameSecret(proof!, prove(secret, served, 'server', ours, theirs))) return undefined;
      const identity = JSON.stringify(caller);
      return `calva-bd ${prove(secret, served, 'relay', ours, theirs, identity)} ${identity}`;
    },
  };
}

export interface Challenge {
  line: string;
  verify(answer: string): Caller | undefined;
}

export function challenge(secret: string, served: Served, greeting: string): Challenge | undefined {
  const theirs = /^calva-bd (\w{64})$/.exec(greeting)?.[1];
  if (!theirs) return undefined;
  const ours = randomToken();
  return {
    line: `calva-bd ${ours} ${prove(secret, served, 'server', theirs, ours)}`,
    verify(answer) {
      const [, proof, identity] = /^calva-bd (\w{64}) (.+)$/s.exec(answer) ?? [];
      if (!identity || !sameSecret(proof!, prove(secret, served, 'relay', theirs, ours, identity))) return undefined;
      return JSON.parse(identity) as Caller;
    },
  };
}
