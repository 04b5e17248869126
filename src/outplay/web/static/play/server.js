// Requests to the server. Aborting `signal` closes the connection, which stops the search.

function unreachable() {
  const message = "The server doesn't answer. Start outplay serve again; your game is kept on this page.";
  throw Object.assign(new Error(message), { unreachable: true });
}

async function send(path, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const request = body ? { method: "POST", headers, body: JSON.stringify(body), signal } : {};
  const response = await fetch(`/api/${path}`, request).catch(unreachable);
  if (!response.ok) {
    const reply = await response.json().catch(unreachable);
    throw Object.assign(new Error(reply.error), reply);
  }
  return response;
}

export async function ask(path, body, signal) {
  const answer = await (await send(path, body, signal)).json().catch(unreachable);
  signal?.throwIfAborted();
  return answer;
}

/** The result of a search. `listen` hears everything that comes before it. */
export async function search(path, body, signal, listen) {
  const response = await send(path, body, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let result;
  for (let chunk; !(chunk = await reader.read().catch(unreachable)).done; ) {
    signal.throwIfAborted();
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if ("error" in event) throw new Error(event.error);
      if ("result" in event) result = event.result;
      else listen(event);
    }
  }
  signal.throwIfAborted();
  if (result === undefined) unreachable();
  return result;
}
