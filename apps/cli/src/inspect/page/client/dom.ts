type Child = Node | string | false | undefined;
type Attributes = Record<string, string | false | undefined>;

export interface Dom {
  /** Makes an element. A string among its children is always text, never HTML. */
  make: (tag: string, attributes: Attributes, ...children: (Child | Child[])[]) => HTMLElement;
  button: (text: string, onClick: () => void) => HTMLElement;
  find: <T = HTMLElement>(id: string) => T;
  number: (value: number) => string;
  /** "1 token", "1,200 tokens". */
  count: (value: number, noun: string) => string;
}

export function createDom(): Dom {
  const numbers = new Intl.NumberFormat("en-US");
  const make: Dom["make"] = (tag, attributes, ...children) => {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
      if (value) element.setAttribute(name, value);
    }
    for (const child of children.flat()) if (child) element.append(child);
    return element;
  };
  return {
    make,
    button: (text, onclick) => Object.assign(make("button", { type: "button" }, text), { onclick }),
    find: <T>(id: string) => document.getElementById(id) as T,
    number: (value) => numbers.format(value),
    count: (value, noun) => `${numbers.format(value)} ${noun}${value === 1 ? "" : "s"}`,
  };
}
