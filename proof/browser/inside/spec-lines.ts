import Module, { createRequire } from 'node:module';

type Compile = (code: string, file: string, ...rest: unknown[]) => unknown;

/**
 * Playwright keeps source maps only for what its first process compiled, and that never sees the spec. Without one,
 * every step and error would name a line of the compiled code. So its stacks are given the map at the end of that code.
 */
export function keepSpecLines() {
  const compiled = new Map<string, string>();
  const loader = Module.prototype as unknown as { _compile: Compile };
  const compile = loader._compile;
  loader._compile = function (code, file, ...rest) {
    compiled.set(file, code);
    return compile.call(this, code, file, ...rest);
  };
  const { sourceMapSupport } = createRequire(import.meta.url)('playwright-core/lib/utilsBundle');
  sourceMapSupport.install({ handleUncaughtExceptions: false, retrieveFile: (file: string) => compiled.get(file) });
}
