apps:
  - name: shop
    links: [https://staging.fern-and-clay.test/]
    serve: npm run dev -- --port $PORT --strictPort
setup: npm ci --no-audit --no-fund
checks: [npm test, npm run build]

# Recorded answers stand in for the model. Without these lines, the agent is Claude Code.
agent:
  kind: command
  command: [node, recorded/play.mjs]
