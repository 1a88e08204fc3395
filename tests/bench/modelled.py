#!/usr/bin/env python3
"""Counts the modelled time that a sweep keeps the simulated machine busy. These are not measurements of hardware."""
import argparse
import json
import tempfile
from pathlib import Path

from compare import run

BUILD = Path(__file__).resolve().parents[2] / "build"


def ledger(machine, *command):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ledger.json"
        run(BUILD / "tests/kfd-sim", "--ledger", path, machine, *command)
        return json.loads(path.read_text())


def busiest_ns(machine, mode):
    """From a serial run, where nothing is measured twice. A GPU's memory serves many copies at once."""
    devices = json.loads(run(BUILD / "tests/kfd-sim", "--describe", machine).output)["devices"]
    shared = {f"memory {device['index']}" for device in devices if device["kind"] == "gpu"}
    serial = ledger(machine, BUILD / "rocm-bw", mode, "-m", "64", "--serial")
    return max(resource["busy_ns"] for resource in serial["resources"] if resource["name"] not in shared)


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="LD_LIBRARY_PATH chooses the runtime for both.")
    parser.add_argument("--rbt", help="the path of rocm-bandwidth-test")
    parser.add_argument("machines", nargs="+")
    args = parser.parse_args()
    print("| Machine | Mode | rocm-bw, ms | Over its busiest resource | RBT, ms | RBT over ours |")
    print("|---|---|--:|--:|--:|--:|")
    for machine in args.machines:
        for mode in ("-a", "-A"):
            ours = ledger(machine, BUILD / "rocm-bw", mode, "-m", "64")
            busiest = busiest_ns(machine, mode)
            peer = ledger(machine, args.rbt, mode)["busy_ns"] if args.rbt else None
            versus = f"{peer / 1e6:.0f} | {peer / ours['busy_ns']:.1f}" if peer else " | "
            print(f"| `{machine}` | `{mode}` | {ours['busy_ns'] / 1e6:.1f} | {ours['busy_ns'] / busiest:.2f} "
                  f"| {versus} |", flush=True)


if __name__ == "__main__":
    main()
