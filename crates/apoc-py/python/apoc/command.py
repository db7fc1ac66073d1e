"""`apoc-dask`: runs a config's search, comparison or back-test on a Dask scheduler."""

import argparse
import json
import signal
import sys
from collections.abc import Sequence

from . import jobs


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="apoc-dask", description=__doc__)
    parser.add_argument("command", choices=["search", "compare", "backtest"])
    parser.add_argument("config", help="the TOML file that describes the data and the problem")
    parser.add_argument("--scheduler", required=True, help="its address, like tcp://host:8786")
    parser.add_argument("--out", required=True, help="the run folder, on this machine")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE")
    parser.add_argument("--resume", action="store_true", help="continue the folder's run")
    parser.add_argument("--force", action="store_true", help="replace the folder's run")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Prints the result as JSON, and exits as `apoc` would."""
    options = vars(_parser().parse_args(arguments))
    job, address = getattr(jobs, options.pop("command")), options.pop("scheduler")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from distributed import Client

        with Client(address) as client:
            print(json.dumps(job(client=client, **options)))
        return 0
    except ImportError:
        message, status = "Dask is missing; install apoc with its `dask` extra", 1
    except KeyboardInterrupt as error:
        message, status = str(error) or "interrupted", 130
    except ValueError as error:
        message, status = str(error), 2
    except (OSError, RuntimeError) as error:
        message, status = str(error), 1
    print(f"error: {message}", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
