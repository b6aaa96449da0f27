const COUNTERS = {
  requests: "Requests, by what the proxy did with them.",
  compactions: "Compactions.",
  overflows: "Requests that the upstream found too long.",
  tokens_sent: "Input tokens sent to the upstream.",
  tokens_saved: "Input tokens that compaction kept from being sent, by estimate.",
  upstream_errors: "Requests that got no answer from the upstream.",
  store_errors: "Failed calls of the state store.",
};

/** `passed` is a request of another kind. `skipped` could not be read or made to fit. */
const OUTCOMES = ["passed", "fitted", "shortened", "skipped", "refused"] as const;

export interface Metrics {
  add: (counter: Exclude<keyof typeof COUNTERS, "requests">, amount?: number) => void;
  addRequest: (outcome: (typeof OUTCOMES)[number]) => void;
  /** Prometheus's text format. No label comes from a request. */
  render: (liveConversations: number) => string;
}

export function createMetrics(): Metrics {
  const values = new Map<string, number>();
  const add = (name: string, amount = 1): void =>
    void values.set(name, (values.get(name) ?? 0) + amount);

  function renderCounter([counter, help]: [string, string]): string[] {
    const name = `windrow_${counter}_total`;
    const samples =
      counter === "requests"
        ? OUTCOMES.map((outcome) => `${name}{outcome="${outcome}"} ${values.get(outcome) ?? 0}`)
        : [`${name} ${values.get(counter) ?? 0}`];
    return [`# HELP ${name} ${help}`, `# TYPE ${name} counter`, ...samples];
  }

  return {
    add,
    addRequest: add,
    render: (liveConversations) =>
      [
        ...Object.entries(COUNTERS).flatMap(renderCounter),
        "# HELP windrow_conversations Conversations held in memory.",
        "# TYPE windrow_conversations gauge",
        `windrow_conversations ${liveConversations}\n`,
      ].join("\n"),
  };
}
