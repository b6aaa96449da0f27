/** The proxy's own answer, in a shape from which the providers' SDKs all take the message. */
export function refuse(status: number, code: string, message: string): Response {
  const error = { type: code, code, message: `Windrow: ${message}` };
  return Response.json({ type: "error", error }, { status });
}
