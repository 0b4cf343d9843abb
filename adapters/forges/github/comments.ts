import type { HostedText } from '../pull-requests.ts';
import type { Account } from './access.ts';
import { list } from './client.ts';

export interface Authored extends HostedText {
  author: Account;
}

export const authoredFields = 'id body isByUs: viewerDidAuthor author { __typename login }';

export const comments = list<Authored>('PullRequest', 'comments', 'first: 100', authoredFields);
