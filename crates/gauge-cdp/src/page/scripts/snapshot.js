/* exported takeSnapshot */

/**
 * What the page shows and has stored. For each group of values it also gives the text of the part of the page that shows them.
 * With no groups it gives those same parts as they are now.
 * @param {string[][] | null} groups
 */
function takeSnapshot(groups) {
  const LONGEST = 200000;
  const KEPT = Symbol.for("webmcp-gauge regions");
  /**
   * @param {Document | ShadowRoot} root
   * @returns {(Document | ShadowRoot)[]}
   */
  const rootsIn = (root) => [root, ...[...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => (shadowRoot ? rootsIn(shadowRoot) : []))];
  const roots = rootsIn(document);
  /** @param {Element} element */
  const textOf = (element) => (element instanceof HTMLElement ? element.innerText : (element.textContent ?? ""));
  /** @param {Element} element */
  const isShown = (element) => !element.matches("script, style, template") && element.checkVisibility();

  /**
   * The list that an element is an item of, or else the element.
   * @param {Element} element
   */
  function listAround(element) {
    for (let item = element, level = 0; item.parentElement && item.parentElement !== document.body && level < 5; level += 1) {
      const hasTwin = [...item.parentElement.children].some((other) => other !== item && item.className && other.className === item.className);
      if (item.matches("li, tr, article, [role=row], [role=listitem]") || hasTwin) return item.parentElement;
      item = item.parentElement;
    }
    return element;
  }

  /**
   * The smallest part that shows most of the values, if that is at least half of them.
   * @param {string[]} values
   */
  function regionOf(values) {
    const holds = (/** @type {string} */ text) => values.filter((value) => text.toLowerCase().includes(value.toLowerCase())).length;
    const holders = roots.flatMap((root) => [...root.querySelectorAll(root === document ? "body *" : "*")]).slice(0, 5000)
      .filter((element) => [...element.childNodes].some((node) => node instanceof Text && holds(node.data) > 0) && isShown(element));
    const lists = [...new Set(holders.slice(0, 100).map(listAround))];
    // The cards of a board are in several lists, which are the items of another.
    const outer = lists.map(listAround).filter((list) => lists.filter((inner) => inner !== list && list.contains(inner)).length > 1);
    const parts = [...new Set([...lists, ...outer])].map((element) => ({ element, text: textOf(element) }));
    const [best] = parts.sort((one, other) => holds(other.text) - holds(one.text) || one.text.length - other.text.length);
    if (!best || 2 * holds(best.text) < values.length) return null;
    const path = [];
    for (let at = best.element; at.parentElement; at = at.parentElement) path.unshift([...at.parentElement.children].indexOf(at));
    return { element: best.element, path };
  }

  /** @param {ReturnType<typeof regionOf>} region */
  function textNow(region) {
    if (!region) return null;
    /** @type {Element | undefined} */
    let element = region.element;
    if (!element.isConnected) element = region.path.reduce((/** @type {Element | undefined} */ parent, index) => parent?.children[index], document.documentElement);
    return element ? textOf(element).slice(0, LONGEST) : "";
  }

  if (groups) Reflect.set(globalThis, KEPT, groups.map(regionOf));
  const tops = roots.flatMap((root) => (root instanceof ShadowRoot ? [...root.children].filter(isShown) : (document.body ?? [])));
  const fields = roots.flatMap((root) => [...root.querySelectorAll("input, textarea, select")]).filter((field) => !field.closest("form[toolname]"));
  const values = fields.map((field) => (field.matches("[type=checkbox], [type=radio]") ? field.matches(":checked") : Reflect.get(field, "value")));
  let stored = "";
  try {
    stored = [localStorage, sessionStorage].flatMap((store) => Object.entries(store).sort().flat()).join("\n") + document.cookie;
  } catch {
    // A sandboxed page has no storage.
  }
  return {
    text: [document.title, ...tops.map(textOf), ...values].join("\n").slice(0, LONGEST),
    markup: [location.href, scrollY, [...document.documentElement.attributes].map(({ value }) => value), ...tops.map(({ outerHTML }) => outerHTML)].join("\n").slice(0, 5 * LONGEST),
    stored: stored.slice(0, LONGEST),
    address: location.href,
    time: new Date().toTimeString().slice(0, 8),
    ...editsSinceLastLook(roots),
    hasUnseenParts: Reflect.get(globalThis, Symbol.for("webmcp-gauge")).hasUnseenParts(),
    regions: (Reflect.get(globalThis, KEPT) ?? []).map(textNow),
  };
}
