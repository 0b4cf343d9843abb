import type { Target } from '../../actors/settings.ts';
import type { ProbeRequest } from '../../proof/probe.ts';
import type { Prover } from '../../proof/prover.ts';
import { type Config, configSchema } from '../config/schema.ts';
import { readSettings } from '../config/settings.ts';
import type { Project } from '../project.ts';
import type { CheckContext } from './report.ts';
import type { Base } from './repository.ts';
import { askBackend } from './services.ts';

/** An app in one environment. Its sign-in is read apart, so that a missing password does not hide whether it starts. */
export interface Subject {
  name: string;
  target: Target;
  signedIn?(): Target;
}

/** One app's own settings, whatever is wrong with the rest. */
const readAppTargets = (project: Project, { base }: Config, app: Config['apps'][number]) =>
  readSettings(project, configSchema.parse({ apps: [app], base }), {}).targets;

export const listSubjects = ({ project, config }: CheckContext): Subject[] =>
  config.apps.flatMap((app) => {
    // Two environments of one name are already a finding.
    const environments = app.environments.filter(
      (one, at, all) => all.findIndex(({ name }) => name === one.name) === at,
    );
    return readAppTargets(project, config, { ...app, environments, signIn: undefined }).map((target, index) => ({
      name: [target.name, target.environment].filter(Boolean).join('/'),
      target,
      signedIn: app.signIn && (() => readAppTargets(project, config, app)[index] as Target),
    }));
  });

type Ready = { prover: Prover; base: Base };

/** `ready` is null if a part that the app needs has failed. */
export async function checkApp({ report, signal }: CheckContext, subject: Subject, ready: Ready | null) {
  const { name, target, signedIn } = subject;
  const health = target.backend?.health;
  if (health) await report.check(`backend ${name}`, () => askBackend(health));

  const probe = async ({ prover, base }: Ready, app: Target, tolerates?: ProbeRequest['tolerates']) =>
    prover.probe({ slot: base.slot, base: base.commit, app, links: app.links, tolerates, signal });
  // Before the sign-in, a page may well be blank or lead to another site.
  const tolerated: ProbeRequest['tolerates'] = signedIn && ['broken', 'empty', 'elsewhere'];
  let warnings = ready
    ? await report.open(
        `app ${name}`,
        async () => [await probe(ready, target, tolerated), 'It starts, and Chromium opens its page.'],
        `Correct its \`serve\`, which must listen on $PORT, or mend the app. It sees only what is committed on ${ready.base.branch} or named in \`files\`.`,
      )
    : report.skip(`app ${name}`, 'the sandbox, the browser, the base and `setup`');
  if (signedIn && ready && warnings) {
    const afterSignIn = await report.open(
      `sign-in ${name}`,
      async () => [await probe(ready, signedIn()), 'The script signs in.'],
      'Correct signIn.script or the variables in signIn.env. It reaches only the hosts that are named for the app.',
    );
    warnings = afterSignIn ?? warnings;
  } else if (signedIn) report.skip(`sign-in ${name}`, 'the app');
  if (warnings?.length) report.note(`page ${name}`, 'warning', warnings.join('\n'));
}
