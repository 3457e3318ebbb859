// make differential: prints a line of JSON for each comparison, and exits with 1 on a disagreement.
import { removeScratches } from '../../support/product';
import { compare } from './compare';

const [source, kind, seed, edits] = process.argv.slice(2);
async function main() {
  for await (const comparison of compare(source!, kind as 'jvm' | 'nbb', Number(seed), Number(edits))) {
    console.log(JSON.stringify(comparison));
    if (!comparison.agrees) process.exitCode = 1;
  }
}

void main().finally(removeScratches);
