// A loopback TCP proxy in front of the test's own server, so that the connection can be broken as a network would.

import { once } from "node:events";
import { connect, createServer } from "node:net";

/** `set` takes "whole", "deaf" (bytes vanish, and nothing closes) or "cut". */
export async function cable(t, server) {
  const sockets = new Set();
  let state = "whole";

  const proxy = createServer((near) => {
    if (state === "cut") return near.destroy();
    const far = connect(server.port, "127.0.0.1");
    let broken = false;
    for (const [from, to] of [[near, far], [far, near]]) {
      sockets.add(from);
      from.on("data", (bytes) => (broken ||= state !== "whole") || to.write(readdress(bytes)));
      from.on("error", () => {});
      from.on("close", () => {
        sockets.delete(from);
        if (!broken) to.end();
      });
    }
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const { port } = proxy.address();

  /** booth wants its own port in Host and Origin. */
  function readdress(bytes) {
    const text = bytes.toString("latin1");
    return text.startsWith("GET /") ? text.replaceAll(`:${port}`, `:${server.port}`) : bytes;
  }

  function set(next) {
    state = next;
    if (state === "cut") sockets.forEach((socket) => socket.destroy());
  }

  t.after(() => {
    set("cut");
    proxy.close();
  });
  return { url: `http://127.0.0.1:${port}`, set };
}
