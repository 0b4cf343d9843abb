import { AppStartError } from './slot.ts';

const withNpm = (name: string) => `Install it, as with \`npm install --global ${name}\`.`;
const withSystem = (name: string) =>
  `Install the package ${name}. If you have it outside /usr, put it on the PATH and name its installation in \`sandbox.read\`.`;

/** The programs that come with the machine and not with a repository, and how to get each. */
const remedies = new Map([
  ...['pnpm', 'yarn', 'bun', 'corepack'].map((name) => [name, withNpm(name)] as const),
  ...['npm', 'python3', 'ruby', 'php', 'composer', 'make'].map((name) => [name, withSystem(name)] as const),
  ['bundle', withSystem('bundler')],
]);

/** A command is right, and the machine lacks the program that it starts. */
export class MissingProgramError extends AppStartError {
  readonly program: string;

  constructor(program: string) {
    super(`${program} is not installed on this machine, or is not on the PATH. ${remedies.get(program)}`, '');
    this.program = program;
  }
}

/** Throws if a shell has ended because it did not find one of those programs. */
export function requirePrograms({ exitCode, output }: { exitCode: number | null; output: string }) {
  const missing = [...output.matchAll(/: (\w+): (?:command )?not found$/gm)].at(-1)?.[1] ?? '';
  if (exitCode === 127 && remedies.has(missing)) throw new MissingProgramError(missing);
}
