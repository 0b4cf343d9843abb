import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import pLimit from 'p-limit';
import type { Dispatcher } from 'undici';
import { ClassifiedError, messageOf } from '../../../lib/errors.ts';
import { proxyDispatcher } from '../../../lib/proxy.ts';
import type { AgentTask, Failure } from '../agent.ts';
import { failure } from '../program.ts';
import { type Exchange, ownRefusal, readRefusal, relay, send } from './forward.ts';
import { gatewayLimits } from './limits.ts';
import { CallMeter } from './meter.ts';
import type { PinnedModel } from './model.ts';
import { classifyRefusal, fatal, type Refusal } from './refusals.ts';
import type { ModelService } from './service.ts';

type Allowance = Pick<AgentTask, 'budgetUsd' | 'onCost'>;

async function readJson(request: IncomingMessage) {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= gatewayLimits.requestBytesMax) chunks.push(chunk);
  }
  if (bytes > gatewayLimits.requestBytesMax) throw new Error(`The request is too large: it has ${bytes} bytes.`);
  return { ...JSON.parse(Buffer.concat(chunks).toString()) };
}

/**
 * One run's only way to its model. A command in the sandbox can find whatever the CLI holds, so the CLI gets a stand-in
 * for the credential. Whoever calls with it, the call goes to the pinned model and counts towards the run's budget.
 */
export class Gateway {
  readonly standIn = `stand-in-${randomBytes(24).toString('hex')}`;
  costUsd = 0;
  /** Why the run gets no more calls. */
  failure: Failure | null = null;
  /** The service's answer to the latest call, if that was an error. */
  refusal: Refusal | null = null;

  readonly #service: ModelService;
  readonly #model: PinnedModel;
  readonly #dispatcher: Dispatcher;
  readonly #allowance: Allowance;
  readonly #events = new EventEmitter();
  /** Resolves when there is a failure. */
  readonly failed = once(this.#events, 'failed');
  #calls: 'none' | 'sent' | 'answered' = 'none';
  /** A call's cost is known only when it ends, so only calls that take turns can be held to a budget. */
  readonly #inTurn = pLimit(1);
  readonly #server = createServer({ noDelay: true, requestTimeout: 0 }, (request, response) => {
    const { 'x-api-key': key, authorization } = request.headers;
    if (key === this.standIn || authorization === `Bearer ${this.standIn}`)
      void this.#inTurn(() => this.#answer(request, response));
    else refuse(response, ownRefusal(401, 'This is not the key of this run.'));
  });

  private constructor(service: ModelService, model: PinnedModel, env: NodeJS.ProcessEnv, allowance: Allowance) {
    this.#service = service;
    this.#model = model;
    // The CLI and the phase have their own deadlines.
    this.#dispatcher = proxyDispatcher(env, { headersTimeout: 0, bodyTimeout: 0 });
    this.#allowance = allowance;
  }

  static async open(service: ModelService, model: PinnedModel, env: NodeJS.ProcessEnv, allowance: Allowance) {
    const gateway = new Gateway(service, model, env, allowance);
    await once(gateway.#server.listen(0, '127.0.0.1'), 'listening');
    return gateway;
  }

  get port() {
    return (this.#server.address() as AddressInfo).port;
  }

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** The service has never answered this run, or has stopped doing so. */
  get isUnanswered() {
    return this.#calls === 'sent' || (this.refusal !== null && classifyRefusal(this.refusal).kind === 'outage');
  }

  /** After this, the stand-in is worthless and `costUsd` is final. */
  async close() {
    this.#server.close().closeAllConnections();
    await this.#inTurn(() => this.#dispatcher.destroy());
  }

  #fail(reason: Failure) {
    this.failure ??= reason;
    this.#events.emit('failed');
  }

  async #answer(request: IncomingMessage, response: ServerResponse) {
    const { budgetUsd } = this.#allowance;
    const { socket } = request;
    if (socket.destroyed) return;
    if (this.costUsd >= budgetUsd) {
      const reason = `The agent was stopped at $${this.costUsd.toFixed(4)}: its budget of $${budgetUsd} is spent.`;
      this.#fail(failure({ kind: 'retryable' }, reason, true));
    }
    if (this.failure) return refuse(response, ownRefusal(400, this.failure.failure.message));

    const abandoned = new AbortController();
    const onLeaving = () => setTimeout(() => abandoned.abort(), gatewayLimits.abandonedCallMs).unref();
    socket.once('close', onLeaving);
    try {
      if (request.method !== 'POST') throw new Error(`${request.method} is not offered.`);
      const call = this.#service.admit(request.url ?? '', await readJson(request));
      const via = { service: this.#service, dispatcher: this.#dispatcher, signal: abandoned.signal };
      await this.#forward({ ...via, call, headers: request.headers }, response);
    } catch (error) {
      this.refusal = ownRefusal(400, messageOf(error));
      refuse(response, this.refusal);
    } finally {
      socket.off('close', onLeaving);
    }
  }

  async #forward(exchange: Exchange, response: ServerResponse) {
    const [meter, costBefore] = [new CallMeter(exchange.call), this.costUsd];
    const charge = () => {
      const costUsd = costBefore + this.#model.cost(meter.tokens, meter.model);
      if (costUsd === this.costUsd) return;
      this.costUsd = costUsd;
      this.#allowance.onCost?.(costUsd);
    };

    let hasBegun = false;
    if (this.#calls === 'none') this.#calls = 'sent';
    try {
      const sent = await send(exchange);
      if (!sent.answer.ok) {
        const { headers, ...refusal } = await readRefusal(exchange, sent);
        this.refusal = refusal;
        return refuse(response, refusal, headers);
      }
      [hasBegun, this.#calls, this.refusal] = [true, 'answered', null];
      await relay(exchange, sent, response, (reading) => {
        meter.count(reading);
        charge();
        if (reading.model && !this.#model.matches(reading.model))
          this.#fail(failure(fatal, this.#model.describeMismatch(reading.model)));
      });
    } catch (error) {
      if (error instanceof ClassifiedError) this.#fail({ failure: error, overBudget: false });
      if (exchange.signal.aborted) return;
      const cause = messageOf((error as Error).cause ?? error);
      this.refusal = ownRefusal(502, `${this.#service.url.origin} cannot be reached: ${cause}`);
      refuse(response, this.refusal);
    } finally {
      // An answer that is not streamed shows no sign of life while the model writes it.
      if (hasBegun || exchange.signal.aborted) meter.settle({ mayHaveWritten: hasBegun || !exchange.call.streamed });
      charge();
    }
  }
}

function refuse(response: ServerResponse, { status, text }: Refusal, headers = {}) {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(text);
}
