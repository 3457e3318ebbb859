// The daemon's memory once ten folders have each been sent more output than a ring holds.
import { type Home, project } from '../support/product';
import { openWindow } from '../support/window';
import { figure, row } from './measure';

const KINDS = [
  ['short lines', 120_000, (n) => `request ${n} was served`],
  ['lines of 330 bytes', 120_000, (n) => `request ${n} `.padEnd(330, '.')],
  ['100 KB values beyond ASCII', 400, (n) => `value ${n} →`.padEnd(100_000, '.')],
] as const;

export async function rings(home: Home) {
  for (const [kind, count, text] of KINDS) {
    await home.cli(['restart']);
    let highest = 0;
    for (let folder = 0; folder < 10; folder++) {
      const window = await openWindow(home, [project()]);
      const batch = Math.min(500, count / 40);
      for (let at = 0; at < count; at += batch) {
        const common = { category: 'evaluationOutput', who: 'claude-code-agent', ns: 'shop.checkout.core' };
        await window.emit([...Array(batch).keys()].map((n) => ({ ...common, text: text(at + n) })));
      }
      highest = Math.max(highest, (await home.status()).memoryBytes);
    }
    row(`Memory with 10 full rings of ${kind}`, `${figure(highest / 1e6)} MB`, '', '', '250 MB');
  }
}
