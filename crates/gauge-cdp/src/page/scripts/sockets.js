/* exported signSockets */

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
