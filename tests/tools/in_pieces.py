"""in_pieces.py SEED FILE COMMAND...: writes FILE to the command in pieces of random sizes, and
waits for it to read each before writing the next."""

import array
import fcntl
import random
import subprocess
import sys
import termios
import time
from pathlib import Path

chance = random.Random(int(sys.argv[1]))
text = Path(sys.argv[2]).read_bytes()
child = subprocess.Popen(sys.argv[3:], stdin=subprocess.PIPE, bufsize=0)
unread = array.array("i", [0])
while text:
    size = chance.choice([1, 7, 60, 200, 3000])
    child.stdin.write(text[:size])
    text = text[size:]
    while fcntl.ioctl(child.stdin, termios.FIONREAD, unread) == 0 and unread[0]:
        time.sleep(0.0001)
    if chance.random() < 0.1:
        time.sleep(0.005)
child.stdin.close()
sys.exit(child.wait())
