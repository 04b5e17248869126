"""A program for the line protocol, which misbehaves on its second move as its first argument says.

It writes what it hears, and the numbers of its processes, in the file that the second names.
"""

import os
import subprocess
import sys
import time


def note(text):
    with open(sys.argv[2], "a", encoding="utf-8") as file:
        print(text, file=file)


def flood(stream, text):
    while True:
        stream.write(text)


def start_a_child():
    note(f"pid\t{subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(300)']).pid}")


FAULTS = {
    "none": lambda: None,
    "crash": lambda: (start_a_child(), sys.exit("out of cheese")),
    "hang": lambda: (start_a_child(), note("hanging"), time.sleep(300)),
    "slow": lambda: time.sleep(1.3),
    "lines": lambda: flood(sys.stdout, "# thinking\n"),
    "line": lambda: flood(sys.stdout, "x"),
    "errors": lambda: flood(sys.stderr, "oh dear\n"),
    "illegal": lambda: print("z9"),
    "bytes": lambda: (sys.stdout.buffer.write(b"\xff\xfe\n"), sys.stdout.buffer.flush()),
    "resign": lambda: print("resign"),
}

note(f"pid\t{os.getpid()}")
note("\t".join(["arguments", *sys.argv[3:]]))
asked = 0
for line in sys.stdin:
    note(line.rstrip("\n"))
    word, *fields = line.rstrip("\n").split("\t")
    if word == "outplay":
        print("ready", flush=True)
    elif word == "legal":
        legal = fields
    elif word == "go":
        if (asked := asked + 1) == 2:
            FAULTS[sys.argv[1]]()
        print(f"# chatter\r\n\r\n {legal[-1]} \r", flush=True)
