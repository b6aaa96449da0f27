const PUBLISHES =
  /\b(?:git (?:commit|push|merge|rebase|tag|checkout -b|switch -c)|gh (?:pr|issue|release) (?:create|merge|close|comment|edit)|(?:p?npm|cargo) publish|docker push|(?:kubectl|terraform) (?:apply|delete|destroy)|-X ?(?:POST|PUT|PATCH|DELETE))(?![\w-])/;

/** The words by which a command does something that should not be done twice, as an action does. */
export function publishingPart(command: string): string | undefined {
  return PUBLISHES.exec(command)?.[0];
}
