import { afterAll } from 'vitest';
import { removeScratches } from './product';

afterAll(removeScratches);
