type Result = { pass: boolean; message(): string };
type Matcher = (this: { isNot: boolean }, ...values: unknown[]) => Result | Promise<Result>;

/** Has a suite's own matchers begin their message as Playwright's do, by which the judge knows that they compared something. */
export const withUsualMessages = (matchers: Record<string, Matcher>) =>
  Object.fromEntries(
    Object.entries(matchers).map(([name, matcher]): [string, Matcher] => [
      name,
      function (...values) {
        const heading = `expect(received)${this.isNot ? '.not' : ''}.${name}(expected)`;
        const reword = (result: Result) => ({ ...result, message: () => `${heading}\n\n${result.message?.() ?? ''}` });
        const result = matcher.apply(this, values);
        return result instanceof Promise ? result.then(reword) : reword(result);
      },
    ]),
  );
