// Players, moves and results in a person's words.

const TITLES = new Map(Object.entries({
  human: "Human", auto: "Computer", minimax: "Minimax", alphabeta: "Alpha-beta", scout: "Scout",
  mcts: "Monte Carlo", random: "Random", "openspiel-mcts": "OpenSpiel's MCTS",
}));

export const playerTitle = (name) => TITLES.get(name) ?? name.replace(/^auto:level=/, "Computer, level ");

/** Rules mostly pass with the move `None`. */
export const moveLabel = (name) => (name === "None" ? "pass" : name);

export const capitalised = (text) => text.replace(/^./, (first) => first.toUpperCase());

export const roleInSentence = (role) => role.replace(/^Player (?=\d+$)/, "player ");

export function result({ winners, teams, roles, payoffs }, seats) {
  const people = seats.flatMap((name, seat) => (name === "human" ? [seat] : []));
  const named = (team) => team.map((seat) => roleInSentence(roles[seat])).join(" and ");
  if (teams.length === 1) {
    const score = Number((payoffs.reduce((sum, payoff) => sum + payoff) / payoffs.length).toPrecision(6));
    return people.length ? `You scored ${score}` : `Game over, with a score of ${score}`;
  }
  if (winners.length === teams.length) return "A draw";
  const best = winners.flat();
  const verb = winners.length > 1 ? "share the win" : best.length > 1 ? "win" : "wins";
  const isOneSide = people.length && teams.some((team) => people.every((seat) => team.includes(seat)));
  if (!isOneSide) return capitalised(`${named(best)} ${verb}`);
  if (best.includes(people[0])) return winners.length > 1 ? "You share the win" : "You win";
  return teams.length > 2 ? `You lose: ${named(best)} ${verb}` : "You lose";
}
