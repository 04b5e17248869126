"""From text to objects: GAME and PLAYER specifications, rules files and batch files."""
