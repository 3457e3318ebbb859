// Seeds misspellings and wrong arities into working code. The places come from the tree, not from what the check
// takes for plain code, so those inside macros count too.
import { SPECIAL_FORMS, standardVar } from '../../daemon/clojure/analysis/standard';
import type { Snapshot } from '../../daemon/clojure/check/finding';
import { formsIn, type Node, treeOf, visitNodes } from '../../daemon/clojure/syntax/tree';
import { findingsAddedBy } from './codebase';
import { seeded } from './slips';

const UNEVALUATED = ['quote', 'syntax-quote', 'discard'];
const SKIPPED_HEADS = /^(?:ns|comment|quote|defprotocol|definterface|declare|import|require)$/;
const MEMBER_HOLDERS = /^(?:\.|\.\.|deftype\+?|defrecord\+?|reify|proxy|extend-type|extend-protocol|specify!?|letfn)$/;

/** The lists of a file that look like calls. */
function* callsIn(text: string, forms) {
  for (const form of forms) {
    const calls: { call: Node; threaded: number }[] = [];
    const steps = new Set<Node>();
    const members = new Set<Node>();
    visitNodes(treeOf(text, form), (node) => {
      const [head, ...rest] = formsIn(node);
      if (UNEVALUATED.includes(node.tag) || (node.tag === 'list' && SKIPPED_HEADS.test(head?.text ?? ''))) return false;
      if (node.tag === 'conditional' && members.has(node)) for (const branch of rest) members.add(branch);
      if (node.tag !== 'list' || head?.tag !== 'symbol') return true;
      if (MEMBER_HOLDERS.test(head.text)) {
        for (const member of head.text === 'letfn' ? formsIn(rest[0]!) : rest) members.add(member);
      } else if (!members.has(node)) calls.push({ call: node, threaded: Number(steps.has(node)) });
      const isStep = (_, i) =>
        (head.text.startsWith('cond') ? (i + Number(steps.has(node))) % 2 === 0 : true) && (i > 0 || steps.has(node));
      if (/^(?:(?:some|cond)?->>?|doto)$/.test(head.text)) for (const step of rest.filter(isStep)) steps.add(step);
    });
    yield* calls;
  }
}

function misspelt(word: string, random: (bound: number) => number) {
  const letters = [...word.matchAll(/[a-z]/g)].map(({ index }) => index).filter((at) => at > word.indexOf('/'));
  const at = letters[random(letters.length)]!;
  const [before, letter, after] = [word.slice(0, at), word[at]!, word.slice(at + 1)];
  const other = 'abcdefghijklmnopqrstuvwxyz'[random(26)];
  const swapped = before + after.slice(0, 1) + letter + after.slice(1);
  return [before + after, before + letter + letter + after, before + other + after, swapped][random(4)]!;
}

/** Every place where a fault can be seeded, as a function that makes it. */
function placesIn(codebase: Snapshot, random: (bound: number) => number) {
  const places = { misspelling: [] as any[], arity: [] as any[] };
  for (const { path, analyses } of codebase.files) {
    const { text, forms, context, namespace } = analyses[0]!;
    if (!namespace) continue;
    const resolver = codebase.resolver(path);
    const varOf = (written: string) => {
      const found = resolver.resolveSymbol(written, context);
      return found && (found.definition ?? standardVar(found.namespace, found.name, context.platform));
    };
    for (const { call, threaded } of callsIn(text, forms)) {
      const [head, ...args] = formsIn(call);
      const operands = /def|^fn|^catch$|^as->$/.test(head!.text) ? [] : args;
      for (const { tag, text: word, start, end } of [head!, ...operands]) {
        // The names in a library whose source is not at hand cannot be known.
        if (tag !== 'symbol' || !/^[a-z][^.]{2,}$/.test(word) || (word.includes('/') && !varOf(word))) continue;
        if (!/[a-z]/.test(word.slice(word.indexOf('/') + 1))) continue;
        places.misspelling.push(() => {
          const wrong = misspelt(word, random);
          const isWrong = !varOf(wrong) && !SPECIAL_FORMS.has(wrong) && !text.split(/[\s()[\]{}]+/).includes(wrong);
          return isWrong && { path, start, text: text.slice(0, start) + wrong + text.slice(end), shown: wrong };
        });
      }
      const callee: any = varOf(head!.text);
      if (!callee?.arities || callee.isMacro || callee.kind === 'macro') continue;
      const counts = callee.arities.map(({ fixed }) => fixed);
      const change = (start, end, added) => () => ({
        path,
        start: head!.start,
        text: text.slice(0, start) + added + text.slice(end),
        shown: `${head!.text} ${added ? '+' : '-'}1`,
      });
      if (args.length + threaded === Math.min(...counts) && args.length > 0) {
        places.arity.push(change(args.at(-1)!.start, args.at(-1)!.end, ''));
      }
      if (args.length + threaded === Math.max(...counts) && !callee.arities.some(({ variadic }) => variadic)) {
        places.arity.push(change(call.end - 1, call.end - 1, ' 1'));
      }
    }
  }
  return places;
}

/** Seeds `count` faults of each kind, one at a time, and says for each whether the check found it. */
export function seedFaults(codebase: Snapshot, count: number, seed = 1) {
  const random = seeded(seed);
  return Object.entries(placesIn(codebase, random)).flatMap(([kind, places]) =>
    Array.from({ length: places.length > 0 ? count : 0 }, () => places[random(places.length)]())
      .filter(Boolean)
      .map((fault) => {
        const findings = findingsAddedBy(codebase, { [fault.path]: fault.text });
        return {
          ...fault,
          kind,
          isFound: findings.some(({ path, offset }) => path === fault.path && offset === fault.start),
        };
      }),
  );
}
