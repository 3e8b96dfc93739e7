/* exported describeFault, unansweredForms */

/**
 * The form and the field that an issue of the browser is about. Null if the page has put it right since.
 * @param {HTMLFormElement | HTMLInputElement} node
 * @returns {{ form: string, field: string } | null}
 */
function describeFault(node) {
  if (!node.isConnected) return null;
  if (node instanceof HTMLFormElement) {
    return node.getAttribute("toolname") ? null : { form: node.getAttribute("tooldescription") ?? "", field: "" };
  }
  const form = node.form?.getAttribute("toolname");
  const label = node.id || node.labels?.[0]?.textContent?.trim() || node.ariaLabel || node.placeholder || node.type;
  return form && !node.name ? { form, field: label.slice(0, 60) } : null;
}

/**
 * The names of the forms whose handlers are sure to call `preventDefault()` and not `respondWith()`.
 * A handler that passes its event on may do either.
 * @param {(target: EventTarget) => { submit?: { listener: Callable }[] }} listenersOf DevTools' `getEventListeners`
 * @returns {string[]}
 */
function unansweredForms(listenersOf) {
  /** @param {EventTarget} target */
  function handlersOf(target) {
    const react = Object.keys(target).filter((key) => key.startsWith("__reactProps$")).map((key) => Reflect.get(target, key)?.onSubmit);
    return [...(listenersOf(target).submit ?? []).map(({ listener }) => listener), ...react].filter(Boolean);
  }
  /** @param {Callable} handler */
  function onlyPrevents(handler) {
    const code = String(handler).replace(/^\s*\/\/.*$/gm, "");
    const call = /([\w$]+)\??\.preventDefault\(/.exec(code);
    if (!call || /\b(if|return)\b|&&|\|\||\?[^.]/.test(code.slice(0, call.index))) return false;
    // The event stands alone once, as the parameter.
    const alone = [...code.matchAll(/(?<![\w$.])([\w$]+)(?![\w$]|\s*\??\.)/g)].filter(([, word]) => word === call[1]);
    return alone.length <= 1;
  }
  /**
   * @param {Document | ShadowRoot} root
   * @returns {Element[]}
   */
  const formsIn = (root) => [...root.querySelectorAll("form[toolname]"), ...[...root.querySelectorAll("*")].flatMap(({ shadowRoot }) => (shadowRoot ? formsIn(shadowRoot) : []))];
  return formsIn(document).flatMap((form) => {
    /** @type {EventTarget[]} */
    const path = [window];
    for (let node = /** @type {Node | null} */ (form); node; node = node.parentNode) path.push(node);
    const mayAnswer = path.flatMap(handlersOf).some((handler) => /respondWith|agentInvoked/.test(String(handler)));
    const own = handlersOf(form).filter((handler) => handler.length > 0);
    return !mayAnswer && own.length > 0 && own.every(onlyPrevents) ? [form.getAttribute("toolname") ?? ""] : [];
  });
}
