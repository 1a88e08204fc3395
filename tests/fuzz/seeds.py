"""Usage: seeds.py TARGET FOLDER. Writes a fuzzer's first inputs, most of them by running the program."""
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
import harness  # noqa: E402

CLASSIC = ["-a -m 1", "-A -m 1", "-a -v -m 1", "-s 0 -d 1,2 -m 1,2", "-b 0,1 -m 1", "-k 0,1,0,2 -m 1",
           "-K 0,1 -m 1", "-r 0,1 -w 1,1 -m 1", "-e", "-t"]
COMMANDS = ["topo", "check --quick --sizes 4M", "batch --sizes 64K", "sweep --gpus 0 --sizes 4K:8K:4K",
            "fill --gpus 0 --sizes 4K --iterations 1", "strided --gpus 0 --type float --count 64",
            "latency --gpus 0 --tests round-trip --iterations 1"]


def output(line, machine="radeon2", faults=()):
    done = subprocess.run(harness.command(*line.split(), machine=machine, faults=faults),
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, check=False)
    if not done.stdout:
        sys.exit(f"seeds.py: rocm-bw {line} printed nothing, and exited with {done.returncode}")
    return done.stdout


def compact(document):
    return json.dumps(document, separators=(",", ":")) + "\n"


def options():
    yield from (line.replace(" ", "\n") for line in CLASSIC + COMMANDS)
    yield "-a\n--gpus\n0,GPU-abc1,0000:04:00.0\n--timeout=1.5m\n--sizes\n1.5 GiB,4k\n-i\n1e3"
    for command, listed in harness.help_options().items():
        for name, argument in listed.items():
            yield "\n".join(filter(None, [command, name, argument and argument.split("|")[-1]]))


def config():
    settings = ["listen = 127.0.0.1:9000", "db = '/tmp/h.db' # a comment", "interval = 10m ; another",
                'textfile = "a b.prom"', "gpus = 0,1", "backend = host", "peers = Yes"]
    yield from settings
    yield "listen: [::1]:1\n"
    yield "\ufeff# saved on Windows\r\n[Daemon]\r\n\r\n  " + "\r\n".join(settings)


def log():
    yield from map(output, CLASSIC)
    yield "$ rocm-bandwidth-test\r\n" + output("-a -m 1", faults=["corrupt:0-1"]).replace("\n", "\r\n") + "$"


def result():
    for line in CLASSIC + COMMANDS:
        yield compact(json.loads(output(line + " --json")))
    yield compact(json.loads(output("topo --json", machine="mi250x")))
    yield compact(json.loads(output("check --sizes 4M --json", faults=["narrow:1:3:4", "corrupt:0-2"])))


def compare():
    sound, slow = (json.loads(output("-a -m 4 --json", faults=faults)) for faults in ([], ["slow:0-1:50"]))
    yield compact(sound) + compact(slow)
    fleet = "".join(compact({**report, "machine": {**report["machine"], "hostname": f"gpu0{index}.example"}})
                    for index, report in enumerate([sound, sound, slow, sound]))
    yield fleet
    yield fleet + "=gpu[00-02,7],GPU03 rack[1-2]n[1-2] # spare"
    yield "=a[1-3]b,c\n{}"


def stream():
    for machine in ("apu", "radeon2"):
        report = json.loads(output("-a -m 1 --json", machine=machine))
        two_way = json.loads(output("-b 0,1 -m 1 --json", machine=machine))["results"]
        for broken in (False, True):
            messages = [{"report": {**report, "results": []}, "error": None}, {"allow_ns": 10**9},
                        {"alarm": "a fault", "outcome": 2}]
            messages += [{"results": [one], "broken": broken} for one in two_way + report["results"][:3]]
            yield "".join(map(compact, messages))
    yield compact({"report": {"schema": 1}, "error": "no runtime"})


def entries(root):
    for folder, folders, files in os.walk(root):
        for path in sorted(Path(folder, name) for name in folders + files):
            if path.is_symlink():
                yield f"{path.relative_to(root)}>{os.readlink(path)}\f"
            elif path.is_file():
                yield f"{path.relative_to(root)}\n{path.read_text()}\f"


def capture():
    for machine, faults in (("apu", []), ("radeon2", ["busy:1", "narrow:2:3:4"]), ("radeon2", ["denied"])):
        with tempfile.TemporaryDirectory() as root:
            subprocess.run(harness.command("capture", root, machine=machine, faults=faults),
                           capture_output=True, check=True)
            whole = "".join(entries(root))
            yield whole
            yield re.sub(r"[^\f]*runtime\.json[^\f]*\f", "", whole)


def main(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    generators = {one.__name__: one for one in (capture, compare, config, log, options, result, stream)}
    for index, text in enumerate(generators[target]()):
        (folder / f"seed-{index}").write_bytes(text.encode())


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
