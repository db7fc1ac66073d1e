"""The Python side of `cargo xtask bench`: a JSON request per line in, and its timing out."""

import json
import os
import resource
import sys
from pathlib import Path

import cluster
import networks
import spo_plus
import torch

WORKS = {
    "epochs": networks.epochs,
    "search": networks.search,
    "loop": spo_plus.loop,
    "cluster": cluster.search,
}


def main() -> None:
    # Solvers print to standard output, so the answers keep it to themselves.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    for line in sys.stdin:
        request = json.loads(line)
        result = WORKS[request.pop("work")](Path(sys.argv[1]), **request)  # type: ignore[operator]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        megabytes = peak / 1e6 * (1 if sys.platform == "darwin" else 1024)
        timing = result and {"seconds": result[0], "regret": result[1], "megabytes": megabytes}
        print(json.dumps(timing), file=answers, flush=True)


if __name__ == "__main__":
    main()
