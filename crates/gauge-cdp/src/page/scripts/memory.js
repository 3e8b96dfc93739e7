/* exported countInMemory */

/**
 * How often the app's memory holds each of these values. That is all that a handler can reach, and what frameworks hang on elements.
 * `null` if there is too much to count.
 * @param {Map<string, Reachable>} reachable
 * @param {(value: object) => boolean} isAnInput A log of calls may keep a tool's input, and makes no use of it.
 * @param {unknown[]} values
 */
function countInMemory(reachable, isAnInput, values) {
  const MOST_OBJECTS = 300000;
  const counts = values.map(() => 0);
  /** @type {Set<object>} */
  const objects = new Set(document.querySelectorAll("*"));
  /** @param {unknown} value */
  function takeIn(value) {
    if (values.includes(value)) counts[values.indexOf(value)] += 1;
    else if (value && typeof value === "object" && value !== globalThis && !ArrayBuffer.isView(value) && !isAnInput(value)) objects.add(value);
  }
  for (const { value } of reachable.values()) takeIn(value);
  for (const object of objects) {
    if (objects.size > MOST_OBJECTS) return null;
    try {
      for (const key of Reflect.ownKeys(object)) takeIn(Reflect.getOwnPropertyDescriptor(object, key)?.value);
      if (object instanceof Map || object instanceof Set) [...object.entries()].flat().forEach(takeIn);
    } catch {
      // Another origin's window and a revoked proxy hold nothing of the app.
    }
  }
  return counts;
}
