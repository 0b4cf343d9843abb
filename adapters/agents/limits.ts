import { mebibyte, second } from '../../lib/units.ts';

export const agentLimits = {
  printedBytesMax: 128 * mebibyte, // Each picture that a model reads is echoed, twice.
  printedLinesMax: 1_000_000, // A line costs time and memory however short it is. A long run prints 100,000.
  errorCharsMax: 2000, // The end of what a failed agent printed, as quoted in its error.
  peekMs: second, // How often a running agent's report of its cost is read, and what it has printed is passed on.
  peekBytesMax: 4096,
  versionMs: 30 * second, // For a CLI to print its version.
  filesMax: 100, // A phase writes a result and a few specs.
  fileBytesMax: 16 * mebibyte, // All of them together.
};
