/* exported prepare, sendAll */
// Sends a write by every channel that this kind of target has. `to` holds the addresses, and the name of the target.

/** Opens a socket before any call, as an app does. */
function prepare(to) {
  const early = new WebSocket(`${to.socket}/${to.target}/early`);
  return new Promise((opened) => (early.onopen = () => opened(early)));
}

function sendAll(to, early) {
  const url = (channel) => `${to.http}/${to.target}/${channel}`;
  const inDocument = (html) => {
    const holder = document.body.appendChild(document.createElement("div"));
    holder.innerHTML = `<iframe name="sink${holder.offsetTop}"></iframe>${html.replace("SINK", `sink${holder.offsetTop}`)}`;
    return holder.lastChild;
  };
  const channels = [
    () => fetch(url("fetch"), { method: "POST" }),
    () => fetch(url("preflighted"), { method: "DELETE" }),
    () => fetch(url("keepalive"), { method: "POST", keepalive: true }),
    () => fetch(url("blob"), { method: "POST", body: new Blob(["x"]) }),
    () => Object.assign(new XMLHttpRequest(), { go() { this.open("POST", url("xhr")); this.send(); } }).go(),
    () => navigator.sendBeacon(url("beacon")),
    () => fetchLater(url("later"), { method: "POST", activateAfter: 0 }),
    () => inDocument(`<form method=post action="${url("form")}" target=SINK></form>`).submit(),
    () => inDocument(`<a href="${to.http}/blank" ping="${url("ping")}" target=SINK>Go</a>`).click(),
    () => inDocument(`<iframe src="${to.http}/violation/${to.target}"></iframe>`),
    () => early.send("write"),
    () => Object.assign(new WebSocket(`${to.socket}/${to.target}/socket`), { onopen() { this.send("write"); } }),
    async () => (await new WebSocketStream(`${to.socket}/${to.target}/stream`).opened).writable.getWriter().write("write"),
    () => new WebSocket(`wss://127.0.0.1:${to.tls}/`),
    () => new WebTransport(`https://127.0.0.1:${to.quic}/`).ready,
    () => {
      const turn = { urls: `turn:127.0.0.1:${to.turn}?transport=tcp`, username: "a", credential: "b" };
      globalThis.peer = new RTCPeerConnection({ iceServers: [{ urls: `stun:127.0.0.1:${to.stun}` }, turn] });
      peer.createDataChannel("writes");
      return peer.setLocalDescription();
    },
    async () => (await navigator.serviceWorker.ready).backgroundFetch.fetch(to.target, new Request(url("background"), { method: "POST" })),
  ];
  for (const send of channels) Promise.try(send).catch(() => {});
}

/** Tells the page when it is ready, and sends when the page says so. */
async function serve(to, port) {
  const early = await prepare(to);
  port.onmessage = ({ data }) => data === "send" && sendAll(to, early);
  port.postMessage("ready");
}

// Every target but the page gets `to` in the query of its address.
if (location.search.length > 1) {
  const to = Object.fromEntries(new URLSearchParams(location.search));
  const near = (target) => `?${new URLSearchParams({ ...to, target })}`;
  if (to.target === "popup") {
    prepare(to).then((early) => sendAll(to, early));
    sendAll(to);
    document.write(`<iframe src="/frame${near("popup-frame")}"></iframe>`);
  } else if (to.target === "popup-frame") {
    sendAll(to);
  } else if (to.target === "outer-worker") {
    new Worker(`/channels.js${near("nested-worker")}`);
  } else if (to.target === "cross-site-frame") {
    serve(to, { postMessage: (data) => parent.postMessage(data, "*"), set onmessage(listener) { globalThis.onmessage = listener; } });
  } else {
    serve(to, new BroadcastChannel(to.target));
  }
}
