export function moduleFiles(href: string): URL[];
