// The game in progress, kept after the # of the page's address.

const VERSIONS = ["1", "2"]; // the second adds deals and sealed moves

const list = (items) => items.map(encodeURIComponent).join(",");

export function writeAddress({ game, options, deal, seats, time, analysing, paused, moves, ply, lines }) {
  const fields = {
    v: VERSIONS[deal || [moves, ...lines].flat().some((name) => name.startsWith("?sealed-")) ? 1 : 0],
    game: encodeURIComponent(game),
    options: Object.entries(options).map((pair) => pair.map(encodeURIComponent).join("=")).join(),
    deal: encodeURIComponent(deal ?? ""),
    seats: list(seats),
    time,
    analysis: analysing ? "" : "off",
    paused: paused ? "on" : "",
    moves: list(moves),
    ply: ply < moves.length ? ply : "",
    lines: lines.map(list).join(";"),
  };
  const written = Object.entries(fields).filter(([, value]) => value !== "");
  return `#${written.map((pair) => pair.join("=")).join("&")}`;
}

function splitOnce(text) {
  const [name, ...rest] = text.split("=");
  return [decode(name).toLowerCase(), rest.join("=")];
}

function decode(text) {
  try {
    return decodeURIComponent(text).trim();
  } catch {
    throw new Error(`The address is damaged at "${text}".`);
  }
}

/** Only the fields that the address gives. */
export function readAddress(hash) {
  const fields = Object.fromEntries(hash.slice(1).split("&").map(splitOnce));
  if (!VERSIONS.includes(fields.v ?? "1")) {
    throw new Error(`This address is of version ${fields.v}, and needs a newer Outplay.`);
  }
  const items = (name) => (fields[name] ?? "").split(",").filter(decode);
  const state = {};
  if (fields.game) state.game = decode(fields.game).toLowerCase();
  if (fields.game || fields.moves) state.moves = items("moves").map(decode);
  if (fields.deal) state.deal = decode(fields.deal).toLowerCase();
  if (fields.seats) state.seats = items("seats").map(decode);
  if (fields.analysis) state.analysing = fields.analysis !== "off";
  if (fields.paused) state.paused = decode(fields.paused).toLowerCase() !== "off";
  if (fields.lines) state.lines = fields.lines.split(";").map((line) => line.split(",").filter(decode).map(decode));
  if (fields.options) {
    const pairs = items("options").map(splitOnce);
    state.options = Object.fromEntries(pairs.map(([name, value]) => [name, decode(value)]));
  }
  for (const name of ["time", "ply"].filter((name) => fields[name])) {
    state[name] = Number(fields[name]);
    if (!(state[name] >= 0)) throw new Error(`In the address, ${name} must be a number.`);
  }
  return state;
}
