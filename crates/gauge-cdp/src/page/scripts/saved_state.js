/* exported savedState */

/** This origin's local storage and IndexedDB, as a Playwright storage state has them. Only what JSON can hold is kept whole. */
async function savedState() {
  /**
   * @template T
   * @param {IDBRequest<T>} request
   * @returns {Promise<T>}
   */
  const answer = (request) => new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  /** @param {string | string[] | null} path */
  const keyed = (path) => (Array.isArray(path) ? { keyPathArray: path } : { keyPath: path ?? undefined });

  /** @type {SavedDatabase[]} */
  const databases = [];
  for (const { name } of await indexedDB.databases()) {
    if (!name) continue;
    const database = await answer(indexedDB.open(name));
    const stores = [...database.objectStoreNames].map(async (storeName) => {
      const store = database.transaction(storeName).objectStore(storeName);
      const indexes = [...store.indexNames].map((indexName) => {
        const { keyPath, unique, multiEntry } = store.index(indexName);
        return { name: indexName, ...keyed(keyPath), unique, multiEntry };
      });
      const [keys, values] = await Promise.all([answer(store.getAllKeys()), answer(store.getAll())]);
      const records = values.map((value, at) => (store.keyPath === null ? { key: keys[at], value } : { value }));
      return { name: storeName, autoIncrement: store.autoIncrement, ...keyed(store.keyPath), indexes, records };
    });
    databases.push({ name, version: database.version, stores: await Promise.all(stores) });
    database.close();
  }
  const items = Object.keys(localStorage).map((name) => ({ name, value: localStorage.getItem(name) }));
  const state = { origin: location.origin, localStorage: items, indexedDB: databases };
  return JSON.parse(JSON.stringify(state, (_, value) => (typeof value === "bigint" ? String(value) : value)));
}
