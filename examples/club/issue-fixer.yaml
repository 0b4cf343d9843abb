apps:
  - name: club
    links: [https://staging.claywork.test/]
    serve: npm run dev -- --port $PORT
    env: { NEXT_TELEMETRY_DISABLED: "1", TZ: UTC }
    services: [postgres]
    seed: npm run migrate && npm run seed
    signIn: { script: e2e/sign-in.js }
setup: npm ci --no-audit --no-fund
checks: [npm test]

# Recorded answers stand in for the model. Without these lines, the agent is Claude Code.
agent:
  kind: command
  command: [node, recorded/play.mjs]
