/** What the injected script lends to these parts of it. */
interface Helpers {
  /** Wraps `owner[name]`, if that is a function. */
  intercept(owner: object | undefined, name: string, handler: (original: Callable, self: any, given: any[]) => unknown): void;
  /** Notes a change, if the page is being watched. */
  count(kind: string, key: string, detail: string): void;
  pathOf(node: Node): string;
  labelOf(node: Node): string;
}

/** The Navigation API, which TypeScript's own library lacks. */
declare const navigation: {
  addEventListener(type: "navigate", listener: (event: Event & { destination: { url: string; sameDocument: boolean }; formData: FormData | null }) => void): void;
};

type Callable = (...given: any[]) => any;

/** One place that changed. */
interface Seen {
  kind: string;
  key: string;
  value: string;
  detail: string;
  times: number;
}

/** A database in a Playwright storage state. */
interface SavedDatabase {
  name: string;
  version: number;
  stores: {
    name: string;
    autoIncrement: boolean;
    keyPath?: string;
    keyPathArray?: string[];
    indexes?: { name: string; keyPath?: string; keyPathArray?: string[]; unique: boolean; multiEntry: boolean }[];
    records?: { key?: any; keyEncoded?: any; value?: any; valueEncoded?: any }[];
  }[];
}
