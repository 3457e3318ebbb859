import { expect, test } from 'vitest';
import { generatedFiles } from '../bin/dev/generated';

test.each(generatedFiles())('$path is as `make generate` writes it', ({ present, wanted }) => {
  expect(present).toBe(wanted);
});
