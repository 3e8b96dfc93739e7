/* exported restoreDatabases */

/**
 * Fills this origin's IndexedDB from a Playwright storage state.
 * @param {SavedDatabase[]} databases
 */
async function restoreDatabases(databases) {
  const TYPED = {
    i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
    ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
  };
  /** @param {string} base64 */
  const bufferOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;
  /** @param {any[]} flat */
  const pairsOf = (flat) => flat.flatMap((key, at) => (at % 2 ? [] : [[key, flat[at + 1]]]));

  /**
   * Playwright writes a container as `["o", key, value, …]`, and wrote it as `{o: [{k, v}]}` in earlier versions.
   * @param {any} saved
   * @param {unknown[]} containers In the order in which they began, which is how a `ref` names one.
   * @returns {any}
   */
  function decode(saved, containers = []) {
    if (saved === null || typeof saved !== "object") return saved;
    /** @param {any} item */
    const inner = (item) => decode(item, containers);
    const [tag, ...items] = Array.isArray(saved) ? saved
      : saved.a ? ["a", ...saved.a]
      : saved.o ? ["o", ...saved.o.flatMap((/** @type {{k: string, v: any}} */ field) => [field.k, field.v])]
      : [];
    if (tag) {
      /** @type {any} */
      const made = tag === "a" ? [] : tag === "m" ? new Map() : tag === "s" ? new Set() : {};
      containers.push(made);
      if (tag === "a" || tag === "s") for (const item of items) made[tag === "a" ? "push" : "add"](inner(item));
      else if (tag === "m") for (const [key, item] of pairsOf(items)) made.set(inner(key), inner(item));
      else for (const [key, item] of pairsOf(items)) made[key] = inner(item);
      return made;
    }
    if ("ref" in saved) return containers[saved.ref - 1];
    if ("v" in saved) return saved.v === "null" ? null : saved.v === "undefined" ? undefined : Number(saved.v);
    if ("d" in saved) return new Date(saved.d);
    if ("bi" in saved) return BigInt(saved.bi);
    if ("r" in saved) return new RegExp(saved.r.p, saved.r.f);
    if ("e" in saved) return new Error(saved.e.m);
    if ("ab" in saved) return bufferOf(saved.ab.b);
    if ("ta" in saved) return Reflect.construct(Reflect.get(TYPED, saved.ta.k), [bufferOf(saved.ta.b)]);
    throw new Error(`a value is saved as ${Object.keys(saved)}, which is not known`);
  }

  for (const { name, version, stores } of databases) {
    await new Promise((resolve, reject) => {
      const opening = indexedDB.open(name, version);
      opening.onerror = () => reject(opening.error);
      opening.onsuccess = () => resolve(opening.result.close());
      opening.onupgradeneeded = () => {
        for (const saved of stores) {
          const keyPath = saved.keyPathArray ?? saved.keyPath;
          const store = opening.result.createObjectStore(saved.name, { keyPath, autoIncrement: saved.autoIncrement });
          for (const index of saved.indexes ?? []) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
          for (const record of saved.records ?? []) {
            const key = keyPath === undefined || keyPath === null ? (record.key ?? decode(record.keyEncoded)) : undefined;
            store.put("value" in record ? record.value : decode(record.valueEncoded), key);
          }
        }
      };
    });
  }
}
