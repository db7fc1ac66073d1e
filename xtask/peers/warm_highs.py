"""HiGHS on one model under many objectives, each solve starting from the one before.

Standard input holds the model's file, the names of the variables, and their costs for each solve.
With `cold`, each solve starts from scratch.
Standard output gets each solve's seconds and optimum. Only HiGHS's own run is timed.
"""

import json
import sys
import time

import highspy
import numpy as np


def main() -> None:
    request = json.load(sys.stdin)
    highs = highspy.Highs()
    for option, value in [("output_flag", False), ("threads", 1), ("mip_rel_gap", 0.0)]:
        highs.setOptionValue(option, value)
    highs.readModel(request["file"])
    model = highs.getLp()
    position = {name: at for at, name in enumerate(model.col_names_)}
    columns = np.array([position[name] for name in request["variables"]], dtype=np.int32)
    solves, last = [], None
    for costs in request["costs"]:
        highs.changeColsCost(len(columns), columns, np.array(costs))
        if request.get("cold"):
            highs.clearSolver()
        elif last is not None and len(model.integrality_):
            # A continuous model keeps its basis, and an integer one gets the last decision.
            highs.setSolution(last)
        started = time.perf_counter()
        highs.run()
        seconds = time.perf_counter() - started
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise SystemExit(f"HiGHS ended with {highs.getModelStatus()}")
        solves.append([seconds, highs.getObjectiveValue()])
        last = highs.getSolution()
    json.dump(solves, sys.stdout)


if __name__ == "__main__":
    main()
