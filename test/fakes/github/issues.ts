import { randomUUID } from 'node:crypto';
import { authoredBy, need, refusal, stale, unresolved } from './objects.ts';

const accountFor = (login) => ({ __typename: login.endsWith('[bot]') ? 'Bot' : 'User', login });
const labelObject = (name) => ({ id: `LA_${name}`, name });
const labelNames = (ids) => ids.map((id) => id.slice('LA_'.length));

/** The repository's issues: what the API says of them, and what people do with them. Those in `users` may write. */
export function makeIssues(hub) {
  const all = [];
  const uploads = new Map();
  let lastNumber = 100;
  // Each act is a second after the one before, as GitHub's times are whole seconds.
  let clock = Date.UTC(2026, 0, 1);
  function tick() {
    clock += 1000;
    return new Date(clock).toISOString().replace('.000', '');
  }

  // As on GitHub, an upload in a private repository opens only at the signed address that the rendered text has.
  const rendered = (text) => ({
    bodyHTML: [...uploads.keys()]
      .filter((id) => text.includes(id))
      .map((id) => `<img alt="" src="${hub.url}/user-attachments/assets/${id}?jwt=signed&amp;v=1">`)
      .join(''),
  });

  const issueObject = (issue) => ({
    ...issue,
    ...rendered(issue.body),
    __typename: 'Issue',
    repository: { id: 'R_web', isPrivate: hub.isPrivate },
    labels: issue.labels.map(labelObject),
    assignees: issue.assignees.map((login) => ({ id: `U_${login}`, isViewer: login === hub.viewer.login })),
    comments: () => stale(hub, issue.comments).map((comment) => ({ ...comment, ...rendered(comment.body) })),
    timelineItems: ({ itemTypes }) =>
      issue.timelineItems.filter(
        ({ __typename }) => (__typename === 'ClosedEvent') === itemTypes.includes('CLOSED_EVENT'),
      ),
    userContentEdits: issue.lastEditedAt ? issue.versions.toReversed() : [],
  });

  function addComment(issue, author, body) {
    const comment = { id: `IC_${issue.id}_${issue.comments.length}`, body, createdAt: tick(), isMinimized: false };
    issue.comments.push({ ...comment, ...authoredBy(hub, author) });
    return issue.comments.at(-1);
  }

  function addLabel(issue, actor, name) {
    if (!hub.labels.includes(name)) hub.labels.push(name);
    issue.labels = [...new Set([...issue.labels, name])];
    issue.timelineItems.push({ __typename: 'LabeledEvent', actor, createdAt: tick(), label: { name } });
  }

  const withId = (id) => all.find((issue) => issue.id === id);
  const readable = (make) => (args) => {
    need(hub, 'issues');
    return make(args);
  };

  return {
    all,
    node: (id) => readable(issueObject)(withId(id)),
    repositoryFields: {
      hasIssuesEnabled: () => hub.hasIssues,
      viewerPermission: () => (hub.token ? (hub.users.includes(hub.viewer.login) ? 'WRITE' : 'READ') : null),
      issue: readable(({ number }) => {
        const issue = all.find((each) => each.number === number);
        return issue ? issueObject(issue) : unresolved(`an Issue with the number of ${number}`);
      }),
      issues: readable(({ labels, states }) =>
        all
          .filter((issue) => !labels || labels.some((name) => issue.labels.includes(name)))
          .filter((issue) => !states || states.includes(issue.closed ? 'CLOSED' : 'OPEN'))
          .map(issueObject),
      ),
    },

    /** `others` are the mutations of pull requests, which get whatever is not about an issue. */
    mutations(others) {
      const change = (name, idField, work) => (args) => {
        const issue = withId(args.input[idField]);
        if (!issue) return others[name](args);
        need(hub, 'issues', 'write');
        work(issue, args.input);
        return {};
      };
      return {
        ...others,
        addComment: change('addComment', 'subjectId', (issue, { body }) => addComment(issue, hub.viewer, body)),
        addLabelsToLabelable: change('addLabelsToLabelable', 'labelableId', (issue, { labelIds }) => {
          for (const name of labelNames(labelIds)) addLabel(issue, hub.viewer, name);
        }),
        removeLabelsFromLabelable: change('removeLabelsFromLabelable', 'labelableId', (issue, { labelIds }) => {
          issue.labels = issue.labels.filter((name) => !labelNames(labelIds).includes(name));
        }),
        deleteIssueComment(args) {
          for (const issue of all) issue.comments = issue.comments.filter(({ id }) => id !== args.input.id);
          return others.deleteIssueComment(args);
        },
        createLabel({ input: { name } }) {
          need(hub, 'issues', 'write');
          if (hub.labels.includes(name)) throw refusal('UNPROCESSABLE', 'Name has already been taken');
          hub.labels.push(name);
          return { label: labelObject(name) };
        },
      };
    },

    /** The routes outside GraphQL, or undefined. */
    route(app, request) {
      const login = /\/repos\/acme\/web\/collaborators\/([^/]+)\/permission$/.exec(request.path)?.[1];
      const permission = { json: { permission: hub.users.includes(login) ? 'write' : 'read' } };
      if (login) return { name: 'rest', answer: () => (app.accepts(request) ? permission : { status: 401, json: {} }) };
      const upload = uploads.get(/^\/user-attachments\/assets\/(.+)/.exec(request.path)?.[1]);
      const mayOpen = !hub.isPrivate || request.search.get('jwt') === 'signed';
      const file = upload && { body: upload.content, headers: { 'content-type': upload.type } };
      return upload && { name: 'download', answer: () => (mayOpen ? file : { status: 404, body: 'Not Found' }) };
    },

    person(login = 'ann') {
      const actor = accountFor(login);
      return {
        open({ title = 'A bug', body = '', labels = ['ai-fix'] } = {}) {
          const [number, createdAt] = [++lastNumber, tick()];
          const issue = {
            ...{ id: `I_kw${number}x`, number, title, body, author: actor, closed: false, createdAt },
            ...{ labels: [], assignees: [], comments: [], timelineItems: [] },
            versions: [{ editor: actor, editedAt: createdAt, diff: body }],
          };
          all.push(issue);
          for (const name of labels) addLabel(issue, actor, name);
          return issue;
        },
        label: (issue, name = 'ai-fix') => addLabel(issue, actor, name),
        reply: (issue, body) => addComment(issue, actor, body),
        editComment: (comment, body) => void Object.assign(comment, { body, lastEditedAt: tick() }),
        edit(issue, body) {
          Object.assign(issue, { body, lastEditedAt: tick() });
          issue.versions.push({ editor: actor, editedAt: issue.lastEditedAt, diff: body });
        },
        rename(issue, title) {
          issue.timelineItems.push({
            __typename: 'RenamedTitleEvent',
            actor,
            createdAt: tick(),
            previousTitle: issue.title,
          });
          issue.title = title;
        },
        assign: (issue) => void issue.assignees.push(login),
        close: (issue) => void Object.assign(issue, { closed: true }),
        delete: (issue) => void all.splice(all.indexOf(issue), 1),
        /** Gives the address that the editor puts into the text. */
        upload(content, type = 'image/png') {
          const id = randomUUID();
          uploads.set(id, { content, type });
          return `${hub.url}/user-attachments/assets/${id}`;
        },
      };
    },
  };
}
