"""The scheduler through the real runtime: figures against the simulator's model, and faults in single cells."""
import csv
import json
import random
import subprocess
import unittest
import unittest.mock

import harness


def model_of(machine, *faults):
    """The simulator's rates, by pair."""
    words = [word for fault in faults for word in ("--fault", fault)]
    text = subprocess.run([harness.SIMULATOR, *words, "--describe", machine], capture_output=True, check=True).stdout
    return {(pair["src"], pair["dst"]): pair for pair in json.loads(text)["pairs"]}


def cells(report):
    return {(result["src"], result["dst"]): result for result in report["results"]}


def failures(report):
    return {pair: result["status"] for pair, result in cells(report).items()
            if result["status"] not in ("ok", "no-path")}


class Rates(harness.Case):
    def assert_near(self, result, rate):
        self.assertEqual(result["status"], "ok", result)
        for figure in ("mean_gb_s", "peak_gb_s"):
            self.assertAlmostEqual(result[figure] / rate, 1, delta=0.01, msg=result)

    def test_every_one_way_cell_is_the_models_rate(self):
        model = model_of("mi210")
        measured = cells(self.report("-a", machine="mi210"))
        self.assertEqual(len(measured), 96)
        for pair, result in measured.items():
            self.assert_near(result, model[pair]["copy_gb_s"])

    def test_every_two_way_cell_is_the_models_rate_and_the_sum_of_its_directions(self):
        model = model_of("mi210")
        measured = cells(self.report("-A", machine="mi210"))
        self.assertEqual(len(measured), 44)
        for pair, result in measured.items():
            self.assert_near(result, model[pair]["copy_two_way_gb_s"])
            self.assert_near(result, sum(way["mean_gb_s"] for way in result["directions"]))

    def test_kernels_and_the_host_clock_agree_with_the_model(self):
        model = model_of("radeon2")
        for options, rate in ((("--engine", "kernel"), "kernel_gb_s"), (("-c",), "copy_gb_s")):
            for pair, result in cells(self.report("-s", "0,1", "-d", "2", "-m", "64", *options,
                                                  machine="radeon2")).items():
                self.assert_near(result, model[pair][rate])
                self.assertEqual(result["clock"], "host" if "-c" in options else "device")

    def test_concurrent_copies_on_their_own_links_keep_their_rates(self):
        model = model_of("mi210")
        for pair, result in cells(self.report("-k", "0,2,3,4", "-m", "64", machine="mi210")).items():
            self.assert_near(result, model[pair]["copy_gb_s"])
            self.assertEqual(result["pattern"], "concurrent")

    def test_two_copies_that_share_a_link_get_half_each(self):
        model = model_of("radeon2")
        # Into GPU 1 by two engines at once; then out of it by one engine, which takes them in turn.
        for pairs, overlap in (("0,1,2,1", 1), ("1,0,1,2", 0)):
            for pair, result in cells(self.report("-k", pairs, "-m", "64", machine="radeon2")).items():
                self.assert_near(result, model[pair]["copy_gb_s"] / 2)
                self.assertAlmostEqual(result["overlap"], overlap, delta=0.05)


class Stamps(harness.Case):
    def test_a_split_copy_is_timed_to_its_last_engine(self):
        """Alone it ends with its marker; in a chain, where the next copy starts."""
        for samples in "1", "3":
            done = self.run_program("-s", "4", "-d", "5", "-m", "4", "--iterations", samples, "--json",
                                    machine="mi250x", faults=["straggle:4-5:1000"])
            if not any(done.ledger["faults_fired"].values()):
                self.skipTest("this runtime does not split copies")
            result, = json.loads(done.stdout)["results"]
            self.assertEqual(result["clock"], "device")
            self.assertAlmostEqual(result["bytes"] / result["peak_gb_s"], 1.05e6, delta=0.05e6)

    def test_gpus_whose_clocks_disagree_are_timed_by_the_host(self):
        result, = self.report("-b", "1,2", "-m", "16", machine="radeon2", faults=["skew:2:500"])["results"]
        self.assertAlmostEqual(result["mean_gb_s"] / model_of("radeon2")[1, 2]["copy_two_way_gb_s"], 1, delta=0.02)
        self.assertEqual(result["clock"], "host")


class Queues(harness.Case):
    def test_checking_many_copies_into_one_gpu_takes_no_more_queues_than_checking_one(self):
        one, many = (self.run_program("-k", pairs, "--sizes", "64K", machine="radeon2").ledger["compute_queues"]
                     for pairs in ("1,2", "1,2,0,2,0,1,2,1"))
        self.assertEqual(many, one)


class Packing(harness.Case):
    def assert_as_serial(self, machine, *faults, mode="-a"):
        together, serial = (self.run_program(mode, "-m", "16", "--json", *extra, machine=machine, faults=faults)
                            for extra in ((), ("--serial",)))
        alone = cells(json.loads(serial.stdout))
        self.assertTrue(all(result["alone"] for result in alone.values()))
        packed = cells(json.loads(together.stdout))
        for pair, result in packed.items():
            self.assertEqual(result["status"], alone[pair]["status"])
            if result["status"] == "ok":
                self.assertAlmostEqual(result["mean_gb_s"] / alone[pair]["mean_gb_s"], 1, delta=0.01, msg=result)
        return packed

    def test_random_machines_measure_as_they_do_serially(self):
        shared_rounds = 0
        for seed in range(1, 5):
            with self.subTest(seed=seed):
                packed = self.assert_as_serial(f"random:{seed}", mode="-a" if seed % 2 else "-A")
                shared_rounds += sum(not result["alone"] for result in packed.values())
        self.assertGreater(shared_rounds, 0)

    def test_peers_of_one_switch_run_beside_host_copies_unless_a_bottleneck_shows(self):
        for faults, beside_others in (((), True), (("bottleneck:4-8:30",), False)):
            packed = self.assert_as_serial("random:5", *faults)  # five GPUs below one root port
            peers = [result for (src, dst), result in packed.items() if src != dst and min(src, dst) >= 4]
            self.assertEqual(len(peers), 20)
            self.assertEqual(sum(not result["alone"] for result in peers) > 10, beside_others)

    def test_a_hidden_bottleneck_and_a_slow_link_are_measured_alone(self):
        packed = self.assert_as_serial("mi210", "bottleneck:2-5:60", "slow:6-7:50")
        self.assertTrue(packed[6, 7]["alone"])


class Faults(harness.Case):
    def test_damage_on_one_pair_fails_that_cell_alone(self):
        pairs = random.Random(2).sample(sorted(pair for pair in model_of("mi210") if max(pair) > 1), 8)
        kinds = ("corrupt", "drop", "corrupt-once", "drop-once") * 2
        for kind, (src, dst) in zip(kinds, pairs):
            with self.subTest(kind=kind, src=src, dst=dst):
                report = self.report("-a", "-m", "2", machine="mi210", faults=[f"{kind}:{src}-{dst}"], status=1)
                self.assertEqual(failures(report), {(src, dst): "corrupt"})
                result = cells(report)[src, dst]
                self.assertIsNone(result["peak_gb_s"])
                self.assertIn("bits flipped" if "corrupt" in kind else "nothing arrived", result["note"])
                self.assertEqual([(each["kind"], set(each["devices"])) for each in report["findings"]],
                                 [("corruption", {src, dst})])

    def test_any_one_bad_sample_is_caught(self):
        for sample in (1, 2, 3):
            report = self.report("-a", "-m", "16", machine="radeon2", faults=[f"drop-once:1-0:{sample}"], status=1)
            self.assertEqual(failures(report), {(1, 0): "corrupt"})
            self.assertEqual(cells(report)[1, 0]["bad_bytes"], 16 << 20)

    def test_a_broken_pcie_peer_gets_only_the_small_trial(self):
        done = self.run_program("-s", "1", "-d", "2", "-m", "64", machine="radeon2", faults=["drop:1-2"], status=1)
        self.assertLess(done.ledger["bytes_copied"], 1 << 20)

    def test_a_hang_times_one_cell_out_and_the_rest_are_measured(self):
        report = self.report("-a", "-m", "1", machine="radeon2", faults=["hang:0-1"], status=1)
        self.assertEqual(failures(report), {(0, 1): "timeout"})
        self.assertEqual(sum(result["status"] == "ok" for result in report["results"]), 7)

    def test_a_fault_in_a_joint_round_is_blamed_on_its_own_pair(self):
        report = self.report("-k", "0,2,3,4,6,7", "-m", "1", machine="mi210", faults=["vmfault:3-4"], status=1)
        self.assertEqual(failures(report), {(3, 4): "error"})
        self.assertEqual(cells(report)[0, 2]["round"], cells(report)[6, 7]["round"])

    def test_a_rate_that_the_link_cannot_carry_is_withheld(self):
        report = self.report("-a", "-m", "16", machine="radeon2", faults=["fast:1-2:300"], status=1)
        self.assertEqual(failures(report), {(1, 2): "impossible"})
        self.assertIsNone(cells(report)[1, 2]["mean_gb_s"])


class Twins(harness.Case):
    def rounds(self, *args, **options):
        """The round and the status of each copy by the runtime, by test."""
        results = self.report("all", "--sizes", "1M", *args, **options)["results"]
        return {each["test"]: (each["round"], each["status"]) for each in results if each["engine"] == "copy"}

    def test_tests_that_come_to_the_same_work_share_one_measurement_and_its_fate(self):
        rounds = self.rounds("--gpus", "0", machine="radeon2", faults=["corrupt:0-1"], status=1)
        self.assertEqual(rounds["host-to-all"], rounds["host-to-device"])
        self.assertEqual(rounds["all-to-host"], rounds["device-to-host"])
        self.assertEqual((rounds["host-to-device"][1], rounds["device-to-host"][1]), ("corrupt", "ok"))
        self.assertNotEqual(rounds["device-to-host"][0], rounds["pageable-to-host"][0])

    def test_with_two_gpus_they_are_different_work(self):
        rounds = self.rounds(machine="radeon2")
        self.assertNotEqual(rounds["host-to-all"][0], rounds["host-to-device"][0])

    def test_a_size_that_is_named_twice_is_measured_twice(self):
        results = self.report("-s", 0, "-d", 1, "-m", "1,1", machine="radeon2")["results"]
        self.assertEqual((len(results), len({each["round"] for each in results})), (2, 2))


class Offsets(harness.Case):
    def test_odd_offsets_and_sizes_are_copied_and_verified_by_every_engine(self):
        chance = random.Random(8)
        for machine, *options in (("mi210", "--engine", "kernel"), ("radeon2",), ("radeon2", "--memory", "pageable"),
                                  (None, "--backend", "host")):
            for offset in (1, 4095, chance.randrange(2, 4095)):
                sizes = [1, 63, chance.randrange(64, 9000), (2 << 20) + chance.randrange(999)]
                with self.subTest(options=options, offset=offset, sizes=sizes):
                    gpus = ["--gpus", "0"] if machine else []
                    report = self.report("sweep", *gpus, "--offset", offset, "--sizes", ",".join(map(str, sizes)),
                                         *options, machine=machine)
                    self.assertEqual({(each["status"], each["offset"]) for each in report["results"]},
                                     {("ok", offset)})
                    self.assertEqual({each["bytes"] for each in report["results"]}, set(sizes))

    def test_damage_is_counted_from_the_first_byte_of_the_copy(self):
        for size in (5, 3000):
            report = self.report("-s", 0, "-d", 1, "--offset", 7, "--sizes", size, machine="radeon2",
                                 faults=["drop:0-1"], status=1)
            self.assertEqual([(each["bad_bytes"], each["first_bad_offset"]) for each in report["results"]],
                             [(size, 0)])
        flipped = [self.report("-s", 0, "-d", 1, "--offset", offset, "--sizes", 3000, machine="radeon2",
                               faults=["corrupt:0-1"], status=1)["results"][0]["first_bad_offset"]
                   for offset in (0, 7)]
        self.assertEqual(flipped, [flipped[0]] * 2)

    def test_a_log_keeps_its_offset_and_so_is_not_held_to_aligned_copies(self):
        logs = [self.folder() / name for name in ("aligned", "odd")]
        for log, options, faults in zip(logs, ((), ("--offset", 1)), ((), ["slow:0-1:50"])):
            log.write_text(self.run_program("-a", "-m", 4, *options, machine="radeon2", faults=faults).stdout)
        shown = self.report("show", logs[1])
        self.assertEqual(({each["offset"] for each in shown["results"]}, shown["findings"]), ({1}, []))
        self.assertEqual(self.report("compare", *logs, status=3)["findings"], [])

    def test_csv_and_prometheus_tell_an_offset_copy_from_an_aligned_one(self):
        for offset in 0, 7:
            table, metrics = (self.run_program("--backend", "host", "-s", 0, "-d", 0, "-m", 1, "--offset", offset,
                                               "--format", name).stdout for name in ("csv", "prometheus"))
            self.assertEqual([row["offset"] for row in csv.DictReader(table.splitlines())], [str(offset)])
            self.assertEqual(f'offset="{offset}"' in metrics, offset > 0)

    def test_an_offset_that_cannot_apply_is_refused(self):
        self.assertIn("--offset", self.run_program("-r", "0,0", "--offset", 1, status=2).stderr)
        self.assertIn("4095", self.run_program("-a", "--offset", 4096, status=2).stderr)


class ReadingBack(harness.Case):
    def setUp(self):
        patch = unittest.mock.patch.object(harness, "PROGRAM", harness.BUILD / "tests" / "rocm-bw-without-kernels")
        patch.start()
        self.addCleanup(patch.stop)

    def test_all_plans_no_two_way_copy_that_reading_back_cannot_fit(self):
        """Without memory nothing is copied, which is quick, but the sizes show."""
        report = self.report("all", machine="radeon2", faults=["oom:1", "oom:2"], status=3)
        self.assertEqual({(each["bytes"], *each["caveats"]) for each in report["results"] if each["two_way"]},
                         {(64 << 20,)})

    def test_a_gpu_without_kernels_is_still_verified(self):
        report = self.report("-a", "-m", "2", "--offset", 3, machine="radeon2", faults=["corrupt:1-2"], status=1)
        self.assertFalse(report["machine"]["devices"][1]["has_kernels"])
        self.assertEqual(failures(report), {(1, 2): "corrupt"})

    def test_cells_that_rest_on_a_bad_host_link_are_not_blamed(self):
        report = self.report("-a", "-m", "2", machine="radeon2", faults=["drop:1-0"], status=1)
        self.assertEqual(failures(report), {(0, 1): "corrupt", (1, 0): "corrupt",
                                            (1, 1): "error", (1, 2): "error", (2, 1): "error"})


if __name__ == "__main__":
    unittest.main()
