// Calls the server. Paths, parameters, bodies and answers are checked against its OpenAPI file.

import { parseJson } from "./json";
import type { components, paths } from "./schema";

export type Schema<Name extends keyof components["schemas"]> = components["schemas"][Name];
export type Variables = Record<string, unknown>;

type Method = "get" | "post" | "put" | "patch" | "delete";
export type Path<M extends Method> = {
  [P in keyof paths]: paths[P][M] extends object ? P : never;
}[keyof paths];

type Json<Message> = Message extends { content: { "application/json": infer Body } }
  ? Body
  : FormData;

export type Input<M extends Method, P extends keyof paths> = paths[P][M] extends {
  parameters: { path?: infer InPath; query?: infer InQuery };
  requestBody?: infer Body;
}
  ? { path?: InPath; query?: InQuery; body?: Json<NonNullable<Body>> }
  : never;

export type Answer<M extends Method, P extends keyof paths> = paths[P][M] extends {
  responses: { 200: infer Success };
}
  ? Json<Success>
  : undefined;

export class ApiError extends Error {
  constructor(
    /** The server's code, or `unreachable`. */
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Where the server's sign-in page leaves the token. */
const tokenKey = "signalbox-token";

function signIn(): void {
  sessionStorage.removeItem(tokenKey);
  location.replace(`sign-in${location.hash}`);
}

export async function signOut(): Promise<void> {
  await call("delete", "/api/session").finally(signIn);
}

type Parameters = Record<string, string | number | boolean | undefined>;

/** Leaves out what is undefined or empty. */
export function queryString(parameters: Parameters): string {
  const given = Object.entries(parameters).filter(([, value]) => (value ?? "") !== "");
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text.replaceAll("+", "%20")}`;
}

async function refusal(response: Response): Promise<ApiError> {
  const fallback = { code: "unreachable", message: `The server answered ${response.status}.` };
  const { code, message } = (await response.json().catch(() => fallback)) as Schema<"Error">;
  return new ApiError(code, message);
}

export async function call<M extends Method, P extends Path<M>>(
  method: M,
  template: P,
  input?: Input<M, P>,
  signal?: AbortSignal,
): Promise<Answer<M, P>> {
  const { path, query, body }: { path?: Parameters; query?: Parameters; body?: unknown } = {
    ...(input as object),
  };
  const url = template.replace(/{(\w+)}/g, (_, name: string) =>
    encodeURIComponent(path?.[name] ?? ""),
  );
  const headers = new Headers({
    Authorization: `Bearer ${sessionStorage.getItem(tokenKey) ?? ""}`,
  });
  if (body && !(body instanceof FormData)) headers.set("Content-Type", "application/json");
  const response = await fetch(`.${url}${queryString(query ?? {})}`, {
    method: method.toUpperCase(),
    headers,
    body: body instanceof FormData ? body : JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new ApiError("unreachable", "The server does not answer.");
  });
  if (response.status === 401) signIn();
  if (!response.ok) throw await refusal(response);
  const text = await response.text();
  return (text ? parseJson(text) : undefined) as Answer<M, P>;
}
