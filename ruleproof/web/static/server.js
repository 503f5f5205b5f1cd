// Talks to the server: single calls, and a connection to a game that comes back when it drops.

export async function call(name, fields = {}) {
  const request = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(fields),
  };
  const response = await fetch(`/api/${name}`, request).catch(() => {
    throw new Error("The server does not answer. Is `ruleproof serve` still running?");
  });
  const answer = await response.json().catch(() => ({ error: `The server answered ${response.status}.` }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const LONGEST_WAIT = 3000;
const PULSE = 8000;

export class Connection {
  /** `greeting()` is sent first on each connection. `hear` also gets {type: "dropped"}. */
  constructor(id, greeting, hear, signal) {
    Object.assign(this, { id, greeting, hear, failures: 0, isOver: false });
    signal.addEventListener("abort", () => this.#end());
    // A socket can look open for long after its network has gone.
    addEventListener("offline", () => this.#drop(this.socket), { signal });
    const pulse = setInterval(() => this.#feelPulse(), PULSE);
    signal.addEventListener("abort", () => clearInterval(pulse));
    this.#open();
  }

  #feelPulse() {
    if (this.isSilent) this.#drop(this.socket);
    this.isSilent = this.send({ type: "ping" });
  }

  #open() {
    if (this.isOver) return;
    const address = `${location.origin.replace(/^http/, "ws")}/games/${encodeURIComponent(this.id)}`;
    const socket = (this.socket = new WebSocket(address));
    socket.onopen = () => this.send(this.greeting());
    socket.onclose = () => this.#drop(socket);
    socket.onmessage = (event) => {
      const message = JSON.parse(event.data);
      Object.assign(this, { failures: 0, isSilent: false });
      if (message.type === "closed") this.#end();
      if (message.type !== "ping") this.hear(message);
    };
  }

  #drop(socket) {
    if (this.isOver || !socket.onclose) return;
    socket.onclose = socket.onmessage = null;
    socket.close();
    this.hear({ type: "dropped" });
    setTimeout(() => this.#open(), Math.min(LONGEST_WAIT, 200 * 2 ** this.failures++));
  }

  #end() {
    this.isOver = true;
    this.socket.onmessage = null;
    this.socket.close();
  }

  /** Whether it went out. */
  send(message) {
    const isOpen = this.socket.readyState === WebSocket.OPEN;
    if (isOpen) this.socket.send(JSON.stringify(message));
    return isOpen;
  }
}
