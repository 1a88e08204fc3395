#!/usr/bin/env python3
"""Times every command and format, small and large, with its peak memory, beside a peer where one is named."""
import argparse
import subprocess
import tempfile
from pathlib import Path

from compare import cost
from fleet import write_hosts

BUILD = Path(__file__).resolve().parents[2] / "build"
FORMATS = ["text", "json", "csv", "markdown", "html", "prometheus"]
SIZES = ["1", "4099", "1M", "67108877", "1G", "8G"]
OFFSETS = [1, 60, 4095]


def on_this_machine(args, folder):
    """Each case is our arguments, and a peer's command."""
    gpu = args.backend != "host"
    matrix = ["-t", "host_to_device_memcpy_ce", "device_to_host_memcpy_ce", "device_local_copy"]
    yield ["-a"], [args.nvbandwidth, *matrix] if gpu else [args.mbw, "-q", "-n", 5, "-t", 0, 256]
    yield ["all"], [args.nvbandwidth] if gpu else None
    for flag, kernel in (("-r", "load"), ("-w", "store_mem")):
        yield [flag, "0,0", "-m", 256], [args.likwid, "-t", kernel, "-W", "M0:256MB"]
    for size in SIZES:
        yield ["-s", 0, "-d", int(gpu), "--sizes", size], None
    for offset in OFFSETS:
        yield ["-s", 0, "-d", int(gpu), "--sizes", "67108877", "--offset", offset], None
    for words in ("batch", "sweep", "sweep --sizes shmoo", "fill", "strided", "latency", "check --quick", "check",
                  "check --full", "strided --type float --count 1000003 --src-stride 7 --dst-stride 5"):
        yield words.split(), None
    yield ["topo"], [args.lstopo]
    yield ["check", "--quick", "--record", "--db", folder / "history.db"], None


def on_the_simulator(args):
    """Wall time there is mostly the simulator's own."""
    for machine in ("apu", "radeon2", "mi210", "mi300x-cpx"):
        yield machine, ["-a"], [args.rbt, "-a"] if machine != "mi300x-cpx" else None
        yield machine, ["topo"], [args.rbt, "-t"]
        yield machine, ["check", "--quick"], None


def on_files(args, folder):
    def simulated(machine, *words):
        return subprocess.run([args.simulator, machine, args.program, *words], capture_output=True, text=True,
                              check=True).stdout

    for machine, gpus in (("apu", "1"), ("mi300x-cpx", "64")):
        saved, capture = folder / f"{gpus}-gpus.json", folder / f"{gpus}-gpus"
        saved.write_text(simulated(machine, "-a", "--sizes", "2M", "--json"))
        simulated(machine, "capture", capture)
        yield ["topo", "--from", capture]
        yield from (["show", saved, "--format", name] for name in FORMATS)
    sample = simulated("mi300x", "-a", "--sizes", "4M", "--json")
    for count in (2, 100, 10000):
        hosts = folder / f"{count}-hosts"
        hosts.mkdir()
        write_hosts(hosts, sample, range(count))
        yield ["compare", hosts]


def print_row(args, where, words, peer=None, prefix=(), extra=()):
    def cells(*command):
        spent = cost([*prefix, *command], args.runs)
        return f"{spent.wall_s:.3f} | {spent.mib:.0f} | {spent.status}"

    shown = " ".join(word.name if isinstance(word, Path) else str(word) for word in words)
    versus = f"{Path(peer[0]).name} | {cells(*peer)}" if peer and peer[0] else " | | | "
    print(f"| {where} | `{shown}` | {cells(args.program, *words, *extra)} | {versus} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=BUILD / "rocm-bw")
    parser.add_argument("--simulator", default=BUILD / "tests/kfd-sim")
    parser.add_argument("--backend", default="host", choices=["hsa", "cuda", "host"])
    parser.add_argument("--part", action="append", choices=["machine", "simulator", "files"], help="default: all")
    parser.add_argument("--runs", type=int, default=3)
    for peer in ("nvbandwidth", "rbt", "likwid", "mbw", "lstopo"):
        parser.add_argument(f"--{peer}", metavar="PATH")
    args = parser.parse_args()
    parts = args.part or ["machine", "simulator", "files"]
    print("| On | Command | s | MiB | Exit | Peer | s | MiB | Exit |\n|---|---|--:|--:|--:|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "machine" in parts:
            for words, peer in on_this_machine(args, folder):
                print_row(args, args.backend, words, peer, extra=["--backend", args.backend])
            print_row(args, args.backend, ["history", "--db", folder / "history.db"])
        for machine, words, peer in on_the_simulator(args) if "simulator" in parts else ():
            print_row(args, f"simulated {machine}", words, peer, prefix=[args.simulator, machine])
        for words in on_files(args, folder) if "files" in parts else ():
            print_row(args, "files", words)


if __name__ == "__main__":
    main()
