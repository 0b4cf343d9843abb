apps:
  - name: planner
    links: [https://planner.staging.alder.test/]
    serve: node scripts/serve.js planner
    signIn: { script: scripts/sign-in.js, env: [STUDIO_PASSWORD] }
  - name: portal
    links: [https://portal.staging.alder.test/]
    serve: node scripts/serve.js portal
    signIn: { script: scripts/sign-in.js, env: [STUDIO_PASSWORD] }
setup: corepack pnpm install --frozen-lockfile
checks: [corepack pnpm test]
