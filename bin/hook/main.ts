// A bundle of its own, as an agent waits for it after every edit.
import { hook } from './hook';

hook();
