/* exported watchPromises, watchLists */

/**
 * Notes each field that is read from a promise which nobody awaits, and which the promise's value turns out to have.
 * @returns {() => string[]} Ends the watch, and gives those fields.
 */
function watchPromises() {
  const { prototype } = Promise;
  const { then } = prototype;
  const above = Object.getPrototypeOf(prototype);
  const constructor = Object.getOwnPropertyDescriptor(prototype, "constructor");
  const awaited = new WeakSet();
  /** @type {{ promise: object, key: string }[]} */
  const misread = [];
  let isOurs = false;
  /**
   * @param {Promise<unknown>} promise
   * @param {string} key
   */
  function noteRead(promise, key) {
    isOurs = true;
    const note = (/** @type {unknown} */ value) => value != null && (key === "toJSON" || key in Object(value)) && misread.push({ promise, key });
    Reflect.apply(then, promise, [note, () => {}]);
    isOurs = false;
  }
  // Both `await` and `then` read a promise's constructor.
  Object.defineProperty(prototype, "constructor", {
    configurable: true,
    get() {
      if (!isOurs) awaited.add(this);
      return constructor?.value;
    },
    set(value) {
      Object.defineProperty(this, "constructor", { value, configurable: true, writable: true });
    },
  });
  Object.setPrototypeOf(prototype, new Proxy(Object.create(above), {
    get(own, key, promise) {
      if (typeof key === "string" && !(key in own) && promise !== prototype && promise instanceof Promise) noteRead(promise, key);
      return Reflect.get(own, key, promise);
    },
  }));
  return () => {
    Object.setPrototypeOf(prototype, above);
    if (constructor) Object.defineProperty(prototype, "constructor", constructor);
    return misread.filter(({ promise }) => !awaited.has(promise)).map(({ key }) => key);
  };
}

/**
 * Notes the last list with items of which `filter` or `slice` has left nothing.
 * @returns {() => { items: unknown[], isCut: boolean } | null} Ends the watch, and gives the first items of that list.
 */
function watchLists() {
  const MOST_ITEMS = 3;
  const { prototype } = Array;
  const { filter, slice } = prototype;
  /** @type {{ items: unknown[], isCut: boolean } | null} */
  let emptied = null;
  /** @type {ProxyHandler<Callable>} */
  const watcher = {
    apply(method, list, given) {
      const left = Reflect.apply(method, list, given);
      const isCut = method === slice;
      // A page past the end of a list is rightly empty.
      const isPastTheEnd = isCut && !(given[1] <= given[0]);
      if (Array.isArray(list) && list.length > 0 && left.length === 0 && !isPastTheEnd && typeof list[0] === "object") {
        emptied = { items: Reflect.apply(slice, list, [0, MOST_ITEMS]), isCut };
      }
      return left;
    },
  };
  Object.assign(prototype, { filter: new Proxy(filter, watcher), slice: new Proxy(slice, watcher) });
  return () => {
    Object.assign(prototype, { filter, slice });
    try {
      const text = JSON.stringify(emptied);
      return text.length < 50000 ? JSON.parse(text) : null;
    } catch {
      // Elements and the like are no data.
      return null;
    }
  };
}
