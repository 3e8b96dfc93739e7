/* exported holdWrites, signSockets */

/**
 * Holds back the writes that DevTools cannot intercept: WebSocket messages, and forms sent to a new window.
 * @param {(url: URL) => boolean} isHeld
 * @param {(url: string) => void} report
 * @param {Helpers} helpers
 */
function holdWrites(isHeld, report, { intercept, isInOldTimer }) {
  intercept(WebSocket.prototype, "send", (send, socket, given) =>
    isHeld(new URL(socket.url)) && !isInOldTimer() ? report(socket.url) : Reflect.apply(send, socket, given),
  );
  /**
   * @param {Element} form
   * @param {Element | null} [button]
   */
  function keepInThisWindow(form, button) {
    /** @param {string} name */
    const own = (name) => button?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? "";
    if (own("method").toLowerCase() !== "post" || !isHeld(new URL(own("action"), document.baseURI))) return;
    button?.removeAttribute("formtarget");
    form.setAttribute("target", "_self");
  }
  intercept(HTMLFormElement.prototype, "submit", (submit, form, given) => {
    keepInThisWindow(form);
    return Reflect.apply(submit, form, given);
  });
  addEventListener("submit", ({ target, submitter }) => target instanceof Element && keepInThisWindow(target, submitter), true);
}

/**
 * Has the driver add the user's headers while a socket to the page's own origin is opened, and to no other.
 * @param {string} gate An address that the driver answers. The requests block, so nothing else is sent between them.
 */
function signSockets(gate) {
  const { origin } = new URL(gate);
  if (location.origin !== origin) return;
  const Request = XMLHttpRequest;
  const { open, send } = Request.prototype;
  /** @param {"open" | "close"} side */
  function tell(side) {
    const request = new Request();
    try {
      Reflect.apply(open, request, ["GET", `${gate}?${side}`, false]);
      Reflect.apply(send, request, []);
    } catch {
      // A content security policy forbids it, and the socket goes without the headers.
    }
  }
  globalThis.WebSocket = new Proxy(WebSocket, {
    construct(original, [address, ...rest], target) {
      const text = String(address);
      const isOwn = URL.parse(text, document.baseURI)?.origin.replace(/^ws/, "http") === origin;
      if (isOwn) tell("open");
      try {
        return Reflect.construct(original, [text, ...rest], target);
      } finally {
        if (isOwn) tell("close");
      }
    },
  });
}
