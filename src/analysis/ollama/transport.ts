import { z } from "zod";

/** A reply with an HTTP error status. */
export class HttpError extends Error {
  readonly status: number;

  constructor(status: number, body: string) {
    super((z.object({ error: z.string() }).safeParse(objectIn(body)).data?.error ?? body).slice(0, 300));
    this.status = status;
  }
}

/**
 * Node's own `fetch` gives up on headers after five minutes, and Ollama sends none until the model is done.
 * Errors are thrown here because the client library would log some of them to stdout.
 */
export function patientFetch(signal: AbortSignal): typeof fetch {
  return async (url, init) => {
    const { Agent, request } = await import("undici");
    const dispatcher = new Agent({ headersTimeout: 0, bodyTimeout: 0 });
    try {
      const { statusCode, body } = await request(String(url), {
        method: init?.body ? "POST" : "GET",
        headers: { "content-type": "application/json" },
        body: init?.body?.toString(),
        signal,
        dispatcher,
      });
      const text = await body.text();
      if (statusCode !== 200) throw new HttpError(statusCode, text);
      return new Response(text);
    } finally {
      await dispatcher.destroy();
    }
  };
}

/** The JSON object in a text, whatever surrounds it. */
export function objectIn(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  } catch {
    return undefined;
  }
}
