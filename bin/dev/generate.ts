// `make generate`
import { writeFileSync } from 'node:fs';
import { generatedFiles } from './generated';

for (const { path, present, wanted } of generatedFiles()) if (wanted !== present) writeFileSync(path, wanted);
