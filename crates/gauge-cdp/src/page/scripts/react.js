/* exported reactRoots, renderReactAgain */

/**
 * @typedef {object} Fiber React's record of one element or component, as in versions 18 and 19.
 * @property {unknown} type
 * @property {Fiber | null} child
 * @property {Fiber | null} sibling
 * @property {object} memoizedProps
 * @property {any} memoizedState Of a function, its first hook.
 * @property {any} stateNode Of a class, its instance.
 */

/** @returns {Fiber[]} */
function reactRoots() {
  const containers = [document, ...document.querySelectorAll("body, body *")];
  return containers.flatMap((container) => {
    const key = Object.keys(container).find((own) => own.startsWith("__reactContainer$"));
    return key ? (Reflect.get(container, key)?.stateNode.current ?? []) : [];
  });
}

/** Renders each component that has state, and leaves that state as it is. So the page changes only if React has not been told of a change. */
function renderReactAgain() {
  // The reducer behind `useState` calls a function that it is given. One of the app's must not be sent an action.
  const OF_USE_STATE = /^function \w+\(\w+, ?\w+\) ?\{\s*return ?(typeof \w+ ?===? ?.function.|.function. ?===? ?typeof \w+) ?\?/;
  const fibers = reactRoots();
  for (const fiber of fibers) {
    for (let child = fiber.child; child; child = child.sibling) fibers.push(child);
  }
  for (const fiber of fibers.filter(({ type }) => typeof type === "function")) {
    // React throws a render away when neither the props nor the state are new.
    fiber.memoizedProps = { ...fiber.memoizedProps };
    if (fiber.stateNode?.forceUpdate) {
      fiber.stateNode.forceUpdate();
      continue;
    }
    let hook = fiber.memoizedState;
    while (hook && !OF_USE_STATE.test(hook.queue?.lastRenderedReducer)) hook = hook.next;
    if (!hook) continue;
    // With its reducer at hand, React sees that the state stays the same, and does not render.
    const { queue } = hook;
    const reducer = queue.lastRenderedReducer;
    queue.lastRenderedReducer = null;
    queue.dispatch((/** @type {unknown} */ state) => state);
    queue.lastRenderedReducer = reducer;
  }
}
