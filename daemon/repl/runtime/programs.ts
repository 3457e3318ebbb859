import tests from './tests.cljc?raw';

export const testRunner = tests;
