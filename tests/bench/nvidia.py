"""The first NVIDIA GPU, beside nvbandwidth and beside a program that only opens it."""
import os
import re

from compare import Row, devices, interleave

SAME_RATE = 0.99
MATRIX_TESTS = ["host_to_device_memcpy_ce", "device_to_host_memcpy_ce", "device_local_copy"]


def peer_rates(runs, test):
    return [float(re.search(rf"^SUM {test} (\S+)", run.output, re.MULTILINE)[1]) for run in runs]


def first_gpu(program):
    """Hides the other GPUs from every later run. Gives the indices of its nearest CPU node and of itself."""
    os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    gpu = devices(program, "cuda")[-1]
    return gpu["nearest_cpu"], gpu["index"]


def one_way_rows(engine, ours, peer, tests, cpu, gpu):
    pairs = {"Host to device": (cpu, gpu), "Device to host": (gpu, cpu), "Within the device": (gpu, gpu)}
    return [Row(f"{name}, {engine} (GB/s)", [run.result(*pair)["mean_gb_s"] for run in ours],
                peer_rates(peer, test), SAME_RATE) for (name, pair), test in zip(pairs.items(), tests)]


def two_way_row(engine, ours, peer, tests, cpu, gpu):
    """nvbandwidth has a test for each direction, and we report their sum."""
    sums = [sum(rates) for rates in zip(*(peer_rates(peer, test) for test in tests))]
    rates = [run.result(cpu, gpu)["mean_gb_s"] for run in ours]
    return Row(f"Both ways at once, {engine} (GB/s)", rates, sums, SAME_RATE)


def matrix(args):
    cpu, gpu = first_gpu(args.program)
    ours, peer, floor = interleave([[args.program, "--backend", "cuda", "-a", "--json"],
                                    [args.nvbandwidth, "-t", *MATRIX_TESTS], [args.floor]], args.runs)
    ours_s, peer_s, floor_s = ([run.wall_s for run in runs] for runs in (ours, peer, floor))
    return [*one_way_rows("copy engine", ours, peer, MATRIX_TESTS, cpu, gpu),
            Row("`-a` against those three tests (s)", ours_s, peer_s, 1 / 6, is_time=True),
            Row("`-a` against opening the GPU (s)", ours_s, floor_s, 1.25, is_time=True)]


def links(args):
    cpu, gpu = first_gpu(args.program)
    one_way = ["host_to_device_memcpy_sm", "device_to_host_memcpy_sm", "device_local_copy"]
    by_kernel = ["host_to_device_bidirectional_memcpy_sm", "device_to_host_bidirectional_memcpy_sm"]
    by_engine = ["host_to_device_bidirectional_memcpy_ce", "device_to_host_bidirectional_memcpy_ce"]
    program = [args.program, "--backend", "cuda", "--json"]
    kernel, kernel_both, engine_both, peer, large, unrepeated = interleave(
        [[*program, "-a", "--engine", "kernel"], [*program, "-A", "--engine", "kernel"], [*program, "-A"],
         [args.nvbandwidth, "-t", *one_way, *by_kernel, *by_engine],
         [*program, "-A", "--engine", "kernel", "-m", 256],
         # By default each of its threads copies the same 16 bytes 16 times in a row.
         [args.nvbandwidth, "--loopCount", 1, "-t", *by_kernel]], args.runs)
    return [*one_way_rows("kernel", kernel, peer, one_way, cpu, gpu),
            two_way_row("kernel", kernel_both, peer, by_kernel, cpu, gpu),
            two_way_row("kernel, 256 MiB, against `--loopCount 1`", large, unrepeated, by_kernel, cpu, gpu),
            two_way_row("copy engine", engine_both, peer, by_engine, cpu, gpu)]
