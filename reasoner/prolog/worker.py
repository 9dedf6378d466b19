"""The process that hosts SWI-Prolog: one request term a line in, one JSON reply a line out.

It is run as a script and imports nothing of Likewise, so it starts quickly.
"""

import os
import sys
from pathlib import Path


def main() -> None:
    # Keep the reply channel clear of anything that Prolog or pyswip prints.
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    from pyswip import Prolog

    os.environ["LIKEWISE_PROGRAM"] = str(Path(__file__).with_name("serve.pl"))
    # Loading succeeds despite syntax errors, so they are counted.
    if not list(Prolog.query("getenv('LIKEWISE_PROGRAM', File), use_module(File), statistics(errors, 0)")):
        sys.exit("Its program did not load.")
    print("{}", file=replies, flush=True)
    for request in sys.stdin.buffer:
        (answer,) = Prolog.query(f"serve({request.decode('ascii')}, Reply)", maxresult=1)
        print(answer["Reply"].decode(), file=replies, flush=True)


if __name__ == "__main__":
    main()
