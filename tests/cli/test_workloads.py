"""batch, sweep, fill, strided, latency and all, on the simulated driver and on the host."""
import csv
import io
import random
import re
import unittest

from harness import Case

ONE_NODE = {"HWLOC_SYNTHETIC": "pack:1 [numa(memory=4GB)] core:1 pu:1"}
ONCE = ["--iterations", "1"]
SMALL = {
    "batch": ["--sizes", "128K"],
    "sweep": ["--sizes", "4K,128K"],
    "fill": ["--sizes", "128K"],
    "strided": ["--count", "300"],
    "latency": ["--sizes", "128K"],
    "all": ["--sizes", "128K"],
}


def where(report, **wanted):
    return [result for result in report["results"] if wanted.items() <= result.items()]


def row(text, label):
    """The cells after the label, in the first line of a text table that starts with it."""
    return re.search(rf"^ *{re.escape(label)}  +(.*)", text, re.MULTILINE)[1].split()


class Workload(Case):
    def assert_verified(self, results, count):
        self.assertEqual([(result["status"], result["note"]) for result in results], [("ok", None)] * count)


class Every(Workload):
    def test_runs_on_the_host(self):
        for command, small in SMALL.items():
            with self.subTest(command):
                results = self.report(command, *small, *ONCE, "--backend", "host")["results"]
                self.assert_verified(results, max(len(results), 1))
                self.assertEqual({result["engine"] for result in results}, {"cpu"})

    def test_prints_in_every_format(self):
        formats = re.search(r"--format (\S+)", self.run_program("all", "--help").stdout)[1].split("|")
        for command, small in SMALL.items():
            words = [command, *small, *ONCE, "--backend", "host", "--format"]
            printed = {name: self.run_program(*words, name).stdout for name in formats}
            with self.subTest(command):
                self.assertEqual(len(set(printed.values())), len(formats))
                self.assertEqual({line["status"] for line in csv.DictReader(io.StringIO(printed["csv"]))}, {"ok"})
                self.assertRegex(printed["markdown"], r"\| +\d+\.\d+ +\|")

    def test_a_flipped_bit_fails_and_has_no_figure(self):
        run = {"machine": "radeon2", "faults": ["corrupt:0-1"], "status": 1}
        for command, small in SMALL.items():
            if command == "fill":
                continue  # It crosses no link; the unit tests damage one.
            with self.subTest(command):
                report = self.report(command, *small, *ONCE, **run)
                corrupt = where(report, status="corrupt")
                self.assertEqual({(result["dst"], result["mean_gb_s"]) for result in corrupt}, {(1, None)})
                self.assertIn("corruption", [finding["kind"] for finding in report["findings"]])
                self.assertRegex(self.run_program(command, *small, *ONCE, **run).stdout, "FAIL")

    def test_a_batch_with_a_failed_copy_has_no_total_in_all(self):
        text = self.run_program("all", *SMALL["all"], *ONCE, machine="radeon2", faults=["corrupt:0-1"], status=1).stdout
        self.assertEqual(row(text, "host-to-all")[-6:], ["N/A", "FAIL", "N/A", "1", "of", "2"])
        self.assertRegex(" ".join(row(text, "host-to-device")), r"\d FAIL \d")

    def test_each_reason_is_given_once_and_names_each_pair_once(self):
        text = self.run_program("fill", "--sizes", "1001,1002,1003", *ONCE, machine="radeon2").stdout
        listed = re.sub(r" \(0000:\S+\)", "", text.partition("Not measured")[2])
        reasons = re.findall(r"^- (.*?): (.*)", listed, re.MULTILINE)
        self.assertEqual({pairs for pairs, _ in reasons}, {"GPU 1 to itself, GPU 2 to itself"})
        self.assertEqual(len(set(reasons)), len(reasons))

    def test_one_partition_stands_for_its_gpu(self):
        words = ["batch", "--tests", "host-to-all", "--engine", "copy", "--sizes", "64K", *ONCE]
        report = self.report(*words, machine="mi300x-cpx")
        gpus = [device for device in report["machine"]["devices"] if device["kind"] == "gpu"]
        packages = [report["machine"]["devices"][result["dst"]]["package"] for result in report["results"]]
        self.assertEqual(packages, sorted({gpu["package"] for gpu in gpus}))
        self.assertLess(len(packages), len(gpus))
        self.assert_verified(self.report(*words, "--partitions", machine="mi300x-cpx")["results"], len(gpus))

    def test_refusals_name_their_cause(self):
        refusals = {
            "strided --count -1": "--count",
            "strided --count -1 --method memcpy": "--count",
            "strided --count 0": "--count",
            "strided --src-stride 0": "--src-stride",
            "strided --dst-stride 0": "--dst-stride",
            "strided --method memcpy --src-stride 2": "contiguous",
            "strided --method memcpy --dst-stride 2": "contiguous",
            "strided --method move": "'move' is not one of",
            "strided --type half": "'half' is not one of",
            "strided --count 1099511627776 --src-stride 4294967296": "does not fit",
            "strided --src-stride 1000000 --type float": "the largest count that would",
            "sweep --sizes 1M:2M:0": "STEP",
            "sweep --sizes 1M:2M:-1": "STEP",
            "sweep --sizes 2M:1M:1K": "ends before it starts",
            "sweep --sizes 1:1G:1": "more than 4096",
            "sweep --sizes 1M:2M": "START:END:STEP",
            "sweep --sizes 1P": "the largest size that would",
            "sweep --access mapped --engine kernel": "the CPU copies",
            "sweep --engine staged --memory pinned": "pageable",
            "batch --engine staged": "pageable",
            "batch --tests all-to-all,": "'' is not one of",
            "fill --sizes 7E": "does not fit",
        }
        for words, cause in refusals.items():
            with self.subTest(words):
                done = self.run_program(*words.split(), "--backend", "host", status=2)
                self.assertIn(cause, done.stderr)
                self.assertEqual(done.stdout, "")

    def test_the_size_that_is_offered_fits_every_test_of_the_command(self):
        def offered(*words):
            done = self.run_program(*words, "--gpus", "0", machine="radeon2", status=2)
            return int(re.search(r"the largest (?:size|count) that would is (\d+)", done.stderr)[1])
        self.assertLessEqual(offered("sweep", "--sizes", "1P"),
                             1.01 * offered("sweep", "--sizes", "1P", "--tests", "within-device"))
        gpu_bytes = self.report("-e", machine="radeon2")["machine"]["devices"][1]["memory_bytes"]
        self.assertLess(offered("strided", "--count", 1 << 40) * 16 * (2 + 3), gpu_bytes)


class Batch(Workload):
    WORDS = ["batch", "--engine", "copy", "--sizes", "1M", *ONCE]

    def test_each_gpu_uses_its_nearest_node_and_all_start_together(self):
        report = self.report(*self.WORDS, "--tests", "all-to-host", machine="mi210")
        devices, results = report["machine"]["devices"], report["results"]
        self.assert_verified(results, 8)
        self.assertEqual([result["dst"] for result in results], [gpu["nearest_cpu"] for gpu in devices[2:]])
        self.assertEqual({(result["round"], result["pattern"]) for result in results}, {(0, "concurrent")})

    def test_a_slow_gpu_sets_the_rate_together_but_not_the_sum(self):
        done = self.run_program(*self.WORDS, "--tests", "host-to-all", machine="radeon2", faults=["slow:0-2:25"])
        fast, slow, total, together, _ = map(float, row(done.stdout, "Host"))
        self.assertGreater(fast, 3 * slow)
        self.assertAlmostEqual(total, fast + slow, delta=0.02)
        self.assertAlmostEqual(together, 2 * slow, delta=0.02)

    def test_nodes_stand_in_for_gpus(self):
        two_nodes = {"HWLOC_SYNTHETIC": "pack:2 [numa(memory=4GB)] core:1 pu:1"}
        report = self.report(*self.WORDS, "--tests", "all-to-all", "--backend", "host", env=two_nodes)
        self.assertEqual([(copy["src"], copy["dst"]) for copy in where(report, status="ok")], [(0, 1), (1, 0)])

    def test_one_gpu_has_no_peers(self):
        for tests, status in (("all-to-all", 3), ("all-to-host,all-to-all", 0)):
            report = self.report(*self.WORDS, "--tests", tests, "--gpus", "0", machine="radeon2", status=status)
            self.assertEqual([note["text"] for note in report["notes"] if "left out" in note["text"]],
                             ["all-to-all was left out: it needs two or more GPUs."])

    def test_says_when_figures_are_over_the_common_span(self):
        for test, apart in (("all-to-all", True), ("host-to-all", False)):
            done = self.run_program(*self.WORDS, "--tests", test, machine="mi210")
            self.assertEqual("overlap is under 90%" in done.stdout, apart)


class Sweep(Workload):
    def test_names_the_sizes_of_half_and_most_of_the_peak(self):
        words = ["sweep", "--gpus", "0", "--tests", "host-to-device", "--sizes", "16K:2M:48K", *ONCE]
        report = self.report(*words, machine="radeon2")
        rates = {result["bytes"]: result["mean_gb_s"] for result in report["results"]}
        knees = [min(size for size in rates if rates[size] >= share * max(rates.values())) for share in (0.5, 0.9)]
        self.assertTrue(min(rates) < knees[0] < knees[1] < max(rates))
        curve, = report["curves"]
        self.assertEqual([curve["half_peak_bytes"], curve["ninety_percent_bytes"]], knees)
        cells = row(self.run_program(*words, machine="radeon2").stdout, "Host to device")
        self.assertEqual(cells[1:], [str(knees[0] >> 10), "KiB", str(knees[1] >> 10), "KiB"])

    def test_pageable_memory_goes_both_through_the_runtime_and_staged(self):
        # Less than a chunk, a byte more than one, and enough to go round the ring, with an odd end.
        sizes = [1, 262145, 9000001]
        words = ["sweep", "--memory", "pageable", "--sizes", ",".join(map(str, sizes)), *ONCE]
        for own, choice in ("copy", ("--gpus", "0")), ("cpu", ("--backend", "host")):
            report = self.report(*words, *choice, machine="radeon2", env=ONE_NODE)
            for engine in (own, "staged"):
                self.assert_verified(where(report, engine=engine, memory="pageable"), 2 * len(sizes))

    def test_mapped_access_runs_or_says_why_not(self):
        words = ["sweep", "--gpus", "0", "--access", "mapped", "--sizes", "64K", *ONCE]
        report = self.report(*words, machine="radeon2")
        self.assert_verified(where(report, engine="cpu"), 2)
        self.assertIn("not the link's", "".join(note["text"] for note in report["notes"]))
        done = self.run_program(*words, machine="radeon2", faults=["small-bar:1"])
        self.assertRegex(done.stdout, r"CPU 0 has no access to the memory of GPU 1 \S+ whose BAR covers only 256 MiB")

    def test_a_memory_fault_in_a_call_that_blocks_is_not_taken_for_a_hang(self):
        report = self.report("sweep", "--gpus", "0", "--memory", "pageable", "--engine", "copy", "--sizes", "4K",
                             *ONCE, machine="radeon2", faults=["vmfault:0-1"], status=1)
        self.assertEqual([finding["kind"] for finding in report["findings"]], ["memory-fault"])
        self.assertEqual([result["status"] for result in where(report, test="device-to-host")], ["ok"])


class Shapes(Workload):
    """Seeded. On this machine the simulator interprets the shipped machine code, at these sizes."""

    def report_interpreted(self, *words):
        done = self.run_program(*words, "--gpus", "0", *ONCE, "--format", "csv", machine="mi210")
        self.assertGreater(done.ledger["interpreted_dispatches"], 0)
        results = list(csv.DictReader(io.StringIO(done.stdout)))
        self.assertEqual({result["status"] for result in results if result["engine"] != "copy"}, {"ok"})
        self.assertLessEqual({result["status"] for result in results}, {"ok", "skipped"})
        return results

    def test_any_size(self):
        sizes = random.Random(1).sample(range(1, 40000), 12)
        results = self.report_interpreted("sweep", "--engine", "kernel", "--sizes", ",".join(map(str, sizes)))
        self.assertEqual([int(result["bytes"]) for result in results], sizes * 3)

    def test_any_pitch(self):
        sizes = random.Random(2).sample(range(1, 3000), 3)
        results = self.report_interpreted("fill", "--sizes", ",".join(map(str, sizes)))
        self.assertEqual(len(results), len(sizes) * 5 * 4)

    def test_any_stride(self):
        generator = random.Random(3)
        for _ in range(4):
            count, there, back = generator.randint(1, 700), generator.randint(1, 5), generator.randint(1, 5)
            with self.subTest(count=count, there=there, back=back):
                results = self.report_interpreted("strided", "--count", count, "--src-stride", there,
                                                  "--dst-stride", back)
                self.assertEqual({int(result["bytes"]) // int(result["width"]) for result in results}, {count})

    def test_contiguous_data_goes_through_the_runtime_at_every_step(self):
        results = self.report_interpreted("strided", "--method", "memcpy", "--count", 501, "--engine", "copy")
        self.assertEqual([result["status"] for result in results], ["ok"] * 4 * 5)


class Latency(Workload):
    def test_far_memory_is_later(self):
        report = self.report("latency", "--gpus", "0,1", "--sizes", "64K", "--iterations", "3", machine="mi210")
        self.assert_verified(where(report, test="chase"), 4 * 4)
        by_memory = {result["src"]: result["latency_ns"] for result in where(report, test="chase", dst=2)}
        self.assertEqual(sorted(by_memory, key=by_memory.get), [2, 3, 0, 1])
        trips = where(report, test="round-trip", clock="host")
        self.assert_verified(trips, 2 * 2 * 2)
        self.assertTrue(all(0 < trip["latency_ns"] <= trip["p99_ns"] for trip in trips))


if __name__ == "__main__":
    unittest.main()
