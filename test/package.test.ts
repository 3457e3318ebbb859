import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { has, onPath } from './support/needs';
import { project, ROOT, run, scratch, write } from './support/product';
import { freshHome } from './support/served';

const SLOW = 240_000;
const repository = scratch();
const hasGit = has(onPath('git') && existsSync(join(ROOT, '.git')), 'a git checkout');

async function succeed(command, args, options) {
  const { code, stdout, stderr } = await run(command, args, options);
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

beforeAll(async () => {
  if (!hasGit) return;
  const files = await succeed('git', ['ls-files', '-co', '--exclude-standard'], { cwd: ROOT });
  for (const file of files.trim().split('\n'))
    if (existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
  await succeed(
    'sh',
    ['-c', 'git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm t'],
    { cwd: repository },
  );
});

async function servesAnEvaluation(specifier) {
  const [prefix, dir, { env }] = [write(scratch(), { 'package.json': '{}' }), project(), freshHome()];
  const shadowed = scratch();
  writeFileSync(join(shadowed, 'make'), '#!/bin/sh\nexit 127\n', { mode: 0o755 });
  const withoutMake = { ...process.env, PATH: `${shadowed}:${process.env.PATH}` };
  await succeed('npm', ['install', '--prefer-offline', specifier], { cwd: prefix, env: withoutMake });
  const cli = (...args) => succeed(join(prefix, 'node_modules/.bin/calva-bd'), args, { cwd: dir, env });
  await cli('up', '--nbb');
  expect(await cli('eval', '(* 6 7)')).toBe('42\n');
}

test.runIf(hasGit)(
  'installed from a git URL with no make, it serves an evaluation',
  () => servesAnEvaluation(`git+file://${repository}`),
  SLOW,
);

test.runIf(hasGit)(
  'packed from a fresh clone, it serves an evaluation',
  async () => {
    const tarball = (await succeed('npm', ['pack', '--silent'], { cwd: repository })).trim().split('\n').at(-1)!;
    await servesAnEvaluation(join(repository, tarball));
  },
  SLOW,
);

test.runIf(hasGit)(
  'make run does the main job',
  async () => {
    expect(await succeed('make', ['run'], { cwd: repository })).toMatch(
      /"result":"250".*added \).*"result":"225".*"fail":0/s,
    );
  },
  SLOW,
);
