const OLLAMA_PORT = "11434";

/** The server that `OLLAMA_HOST` names, by the rules of Ollama's own command. */
export function ollamaUrl(setting = ""): string {
  const text = setting.trim().replace(/^["']+|["']+$/g, "");
  const [, scheme, authority = "", path = ""] = /^(?:(\w+):\/\/)?([^/]*)(.*)$/s.exec(text) ?? [];
  const isBareIpv6 = /^[^[].*:.*:|^::/.test(authority);
  const [, host, port] = /^(.*?)(?::(\d+))?$/s.exec(isBareIpv6 ? `[${authority}]` : authority) ?? [];
  // These tell a server to listen everywhere. Not every system lets a client connect to them.
  const reachable = { "": "127.0.0.1", "0.0.0.0": "127.0.0.1", "[::]": "[::1]" }[host ?? ""] ?? host;
  const usualPort = scheme === undefined ? OLLAMA_PORT : scheme === "https" ? "443" : "80";
  return `${scheme ?? "http"}://${reachable}:${Number(port) < 2 ** 16 ? port : usualPort}${path.replace(/\/+$/, "")}`;
}
