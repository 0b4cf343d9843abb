/** Makes the value when it is first asked for, and gives the same one ever after. */
export function once<Value>(make: () => Promise<Value>) {
  let made: Promise<Value> | undefined;
  return () => (made ??= make());
}
