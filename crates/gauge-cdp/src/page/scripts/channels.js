/* exported reportChannels */

/**
 * Tells the driver of the channels that DevTools does not report. This is only evidence: they are held or cut elsewhere.
 * @param {Helpers} helpers
 */
function reportChannels({ intercept }) {
  const { debug } = console;
  /**
   * @param {"WebRTC" | "deferred"} channel
   * @param {string} method
   * @param {string} url
   */
  const report = (channel, method, url) => debug("webmcp-gauge channel", channel, method, url);
  /**
   * @param {RequestInfo | URL} target
   * @param {RequestInit} [options]
   */
  function reportDeferred(target, options) {
    const request = target instanceof Request ? target : { method: "GET", url: URL.parse(target, document.baseURI)?.href };
    const method = (options?.method ?? request.method).toUpperCase();
    if (request.url && method !== "GET") report("deferred", method, request.url);
  }
  // Scripts that only fingerprint the browser never get as far as a peer's description.
  intercept(globalThis.RTCPeerConnection?.prototype, "setRemoteDescription", (original, self, given) => {
    report("WebRTC", "", location.origin);
    return Reflect.apply(original, self, given);
  });
  intercept(globalThis, "fetchLater", (original, self, given) => {
    const result = Reflect.apply(original, self, given);
    reportDeferred(given[0], given[1]);
    return result;
  });
}
