const limitReplies = {
  primary: (resetAt, type = 'RATE_LIMITED') => ({
    headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(Math.ceil(resetAt / 1000)) },
    json: { errors: [{ type, message: 'Too many points were used.' }] },
  }),
  primaryOtherSpelling: (resetAt) => limitReplies.primary(resetAt, 'RATE_LIMIT'),
  secondary: (resetAt) => ({
    status: 403,
    headers: { 'retry-after': String(Math.ceil((resetAt - Date.now()) / 1000)) },
    json: { message: 'You have exceeded a secondary rate limit.' },
  }),
};

const reads = ['token', 'query', 'fetch', 'offer', 'rest', 'read', 'log', 'download', 'unknown'];

/** Each fault meets the next request of its name, once. `skip` lets that many pass first. */
export function makeFaults() {
  const planned = [];
  let lagging = 0;
  let lost: Map<string, string> | undefined;
  const plan = (name, act, skip = 0) => void planned.push({ name, act, skip });

  return {
    async meet(name, answer, content) {
      if (lost && !reads.includes(name) && !lost.has(content)) {
        lost.set(content, name);
        return (await answer()) && 'lose';
      }
      const index = planned.findIndex((fault) => fault.name === name && fault.skip-- === 0);
      return index < 0 ? answer() : planned.splice(index, 1)[0].act(answer);
    },
    /** Whether this read of a list misses the pull requests and comments that the App made. */
    isLagging: () => lagging-- > 0,

    /** The request takes effect, and the connection drops. */
    loseReply: (name, { skip = 0 } = {}) => plan(name, async (answer) => (await answer()) && 'lose', skip),
    /** From now on, so does every write that has not been sent before. Gives a way to list their names. */
    loseEveryReply() {
      lost = new Map();
      return () => [...lost.values()];
    },
    /** Never answers. Resolves once the request is there and, if `applied`, has taken effect. */
    hangAt: (name, { applied = true, skip = 0 } = {}) =>
      new Promise<void>((reached) => {
        const hang = async (answer) => {
          if (applied) await answer();
          reached();
          return 'hang';
        };
        plan(name, hang, skip);
      }),
    /** The request takes no effect, and gets `{ status, headers, json | body }`. */
    reply: (name, reply, { skip = 0 } = {}) => plan(name, () => reply, skip),
    rateLimit: (name, { kind = 'primary', resetAt = Date.now() + 1000 } = {}) =>
      plan(name, () => limitReplies[kind](resetAt)),
    /** Something happens just before the request is served. */
    before(name, happen, { skip = 0 } = {}) {
      const act = (answer) => {
        happen();
        return answer();
      };
      plan(name, act, skip);
    },
    /** The next `reads` lists of pull requests or comments are stale. */
    lag(reads) {
      lagging = reads;
    },
  };
}
