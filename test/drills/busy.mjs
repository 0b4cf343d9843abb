// Preloaded into a process: SIGUSR2 then blocks its event loop for $BUSY_MS.
process.on('SIGUSR2', () => {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Number(process.env.BUSY_MS));
  console.error('The event loop turns again.');
});
