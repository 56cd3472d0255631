// Paths are relative to the page, so that the console works under a proxy's prefix.

const KEY_ITEM = "troupe.api-key";
const PATIENCE_MS = 10_000;
const UPLOAD_PATIENCE_MS = 120_000;

export class ApiError extends Error {
  /** `status` is that of the reply, or 0 if it had none. */
  constructor(message, status = 0, code = null) {
    super(message);
    this.status = status;
    this.code = code;
  }

  /** A proxy's refusal may not have the server's shape, or be JSON at all. */
  static fromReply(status, body) {
    const { message, code } = parseOrNull(body)?.error ?? {};
    return new ApiError(message ?? `The server answered with status ${status}.`, status, code);
  }

  get wantsKey() {
    return this.status === 401;
  }

  get wantsAdminKey() {
    return this.code === "admin_key_needed";
  }
}

export function rememberKey(key) {
  sessionStorage.setItem(KEY_ITEM, key);
}

export function authorization(key = sessionStorage.getItem(KEY_ITEM)) {
  return key ? { Authorization: `Bearer ${key}` } : {};
}

export async function getJson(path, headers = authorization()) {
  return valueOf(await ask(path, { headers }));
}

export async function postJson(path, value) {
  const body = JSON.stringify(value);
  return valueOf(await ask(path, { method: "POST", headers: authorization(), body }));
}

/** Resolves to the reply's text. It waits longer, since the form may be large. */
export async function postForm(path, body) {
  const request = { method: "POST", headers: authorization(), body };
  return textOf(await ask(path, request, UPLOAD_PATIENCE_MS));
}

function valueOf(reply) {
  return JSON.parse(textOf(reply));
}

function textOf({ status, body }) {
  if (status !== 200) throw ApiError.fromReply(status, body);
  return body;
}

/** "ready", or why the server is not; it says that in the body of a 503. */
export async function getHealth() {
  const { status, body } = await ask("health", {});
  const health = parseOrNull(body)?.status;
  if (!health) throw ApiError.fromReply(status, body);
  return health;
}

async function ask(path, request, patience = PATIENCE_MS) {
  try {
    const signal = AbortSignal.timeout(patience);
    const reply = await fetch(path, { ...request, signal, cache: "no-store" });
    return { status: reply.status, body: await reply.text() };
  } catch {
    throw new ApiError("The server does not answer.");
  }
}

function parseOrNull(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
