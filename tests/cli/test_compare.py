"""compare, and check --baseline."""
import random
import unittest

from saved import FORMATS, FROZEN, Case, cell, found, frozen, slowed


def renumbered(document):
    """GPUs 1 and 2 change places, as they may after a reboot."""
    other = {0: 0, 1: 2, 2: 1}
    machine = document["machine"]
    machine["devices"] = [{**machine["devices"][other[index]], "index": index} for index in other]
    for item in machine["links"] + document["results"]:
        item["src"], item["dst"] = other[item["src"]], other[item["dst"]]
    return document


def without_last_gpu(document):
    machine = document["machine"]
    machine["devices"].pop()
    for items in (machine["links"], document["results"]):
        items[:] = [item for item in items if 2 not in (item["src"], item["dst"])]
    return document


def with_gpus(document, **fields):
    for gpu in document["machine"]["devices"][1:]:
        gpu.update(fields)
    return document


def with_results(document, **fields):
    for result in document["results"]:
        result.update(fields)
    return document


def noisy(document, noise):
    for result in document["results"]:
        result["peak_gb_s"] *= noise()
    return document


class BeforeAndAfter(Case):
    def compare(self, before, after, status):
        return self.report("compare", self.save(before), self.save(after), status=status)

    def test_noise_and_gains_are_no_regression(self):
        chance = random.Random(1)
        for _ in range(10):
            pair = (noisy(frozen(), lambda: chance.uniform(0.97, 1.03)) for _ in range(2))
            self.assertEqual(found(self.compare(*pair, 0)), [])
        self.assertEqual(found(self.compare(slowed(frozen(), 0, 1, 0.5), frozen(), 0)), [])

    def test_two_way_falling_from_100_5_to_87_6_is_caught_beside_what_changed(self):
        after = slowed(frozen(), 0, 2, 87.6 / 100.5, "two-way")
        after["environment"].update(runtime_version="9.9", settings=[{"name": "HSA_X", "value": "1"}])
        after["machine"]["devices"][2].update(bar_bytes=256 << 20, iommu="translated")
        after["machine"]["devices"][2]["pci"]["link"]["width"] = 8
        report = self.compare(frozen(), after, 1)
        self.assertEqual(found(report), [("regression", "fail", [0, 2])])
        self.assertRegex(report["findings"][0]["message"], "13% less.*IOMMU")
        self.assertEqual({change["what"]: change["after"] for change in report["changes"]},
                         {"runtime": "9.9", "settings": "HSA_X=1", "link under load": "Gen4 x8", "BAR": "256 MiB",
                          "IOMMU mode": "translated"})
        for name in FORMATS:
            text = self.run_program("compare", self.save(frozen()), self.save(after), "--format", name, status=1).stdout
            self.assertIn("-12.8" if name == "csv" else "regression", text)

    def test_gpus_are_matched_by_identity(self):
        def uneven():
            return slowed(slowed(frozen(), 0, 1, 0.5), 1, 0, 0.5)
        for hide in ({}, {"uuid": None}):
            self.assertEqual(found(self.compare(uneven(), with_gpus(renumbered(uneven()), **hide), 0)), [])
        self.assertEqual(found(self.compare(frozen(), renumbered(uneven()), 1)), [("regression", "fail", [0, 2])])

    def test_only_like_is_compared(self):
        for unlike in [with_results(frozen(), engine="kernel"), with_results(frozen(), bytes=8 << 20),
                       with_gpus(frozen(), device_id=1, name="Other"), with_gpus(frozen(), partition=0)]:
            report = self.compare(frozen(), noisy(unlike, lambda: 0.5), 3)
            self.assertEqual(found(report), [])
            self.assertIn("No figure has its like", report["obstacle"])

    def test_a_figure_with_a_caveat_or_of_an_unsteady_kind_never_fails(self):
        busy = with_results(slowed(frozen(), 0, 1, 0.3), caveats=["busy"])
        self.assertEqual(found(self.compare(frozen(), busy, 0)), [("regression", "info", [0, 1])])
        self.assertEqual(found(self.compare(frozen(), slowed(frozen(), 1, 1, 0.84), 0)), [])
        self.assertEqual(found(self.compare(frozen(), slowed(frozen(), 1, 1, 0.5), 0)), [("regression", "warn", [1])])

    def test_a_slow_slot_is_one_finding_that_spares_its_peer(self):
        after = frozen()
        for src, dst in [(0, 2), (2, 0), (1, 2), (2, 1)]:
            slowed(after, src, dst, 0.5)
        self.assertEqual(found(self.compare(frozen(), after, 1)), [("regression", "fail", [0, 2])])

    def test_what_has_gone_is_a_fault(self):
        after = frozen()
        cell(after, 1, 2).update(status="no-path", peak_gb_s=None, mean_gb_s=None)
        self.assertEqual(found(self.compare(frozen(), after, 1)), [("regression", "fail", [1, 2])])
        self.assertEqual(found(self.compare(frozen(), without_last_gpu(frozen()), 1)), [("missing-gpu", "fail", [])])

    def test_a_log_is_compared_with_json(self):
        log = self.run_program("show", FROZEN).stdout
        self.assertEqual(found(self.compare(log, frozen(), 0)), [])
        self.assertEqual(found(self.compare(log, renumbered(slowed(frozen(), 1, 0, 0.8)), 1)),
                         [("regression", "fail", [0, 2])])


class Fleet(Case):
    def fleet(self, *odd, count=5):
        folder = self.folder()
        for document in [*(frozen(f"n{number:02}") for number in range(1, count + 1)), *odd]:
            self.save(document, document["machine"]["hostname"] + ".json", folder)
        return folder

    def test_the_odd_host_and_link_are_named(self):
        newer = frozen("newer")
        newer["environment"]["kernel"] = "9.9"
        folder = self.fleet(slowed(frozen("slow"), 1, 2, 0.8), without_last_gpu(frozen("short")), newer)
        self.save(self.run_program("show", self.save(slowed(frozen(), 0, 1, 0.7))).stdout, "logged.txt", folder)
        report = self.report("compare", folder, status=1)
        self.assertCountEqual(found(report, "kind", "host", "devices"),
                              [("outlier", "slow", [1, 2]), ("outlier", "short", []), ("outlier", "logged", [0, 1])])
        self.assertIn(("newer", "kernel"), [(change["subject"], change["what"]) for change in report["changes"]])
        for name in FORMATS:
            self.assertIn("slow", self.run_program("show", self.save(report), "--format", name, status=1).stdout)

    def test_two_hosts_are_a_fleet(self):
        report = self.report("compare", self.save(slowed(frozen("a"), 0, 1, 0.5)), self.save(frozen("b")), status=1)
        self.assertEqual(found(report, "kind", "host"), [("outlier", "a")])

    def test_scatter_among_many_is_not_odd(self):
        chance = random.Random(2)
        hosts = [noisy(frozen(f"h{number}"), lambda: chance.gauss(1, 0.03)) for number in range(200)]
        report = self.report("compare", self.fleet(*hosts, slowed(frozen("bad"), 2, 0, 0.6), count=0), status=1)
        self.assertEqual(found(report, "host"), [("bad",)])

    def test_another_model_or_mode_is_not_odd(self):
        others = [with_gpus(frozen("model"), device_id=1), with_gpus(frozen("mode"), compute_partition="DPX")]
        report = self.report("compare", self.fleet(*(noisy(other, lambda: 0.5) for other in others)))
        self.assertEqual([source["host"] for source in report["sources"] if not source["compared"]], ["mode", "model"])

    def test_a_host_whose_own_run_failed_is_odd(self):
        failed = frozen("noisy")
        failed["findings"] = [{"kind": "noisy-link", "severity": "fail", "devices": [2], "message": "Errors rise."}]
        self.assertEqual(found(self.report("compare", self.fleet(failed), status=1), "host", "devices"),
                         [("noisy", [2])])
        self.report("compare", self.fleet({**frozen("denied"), "obstacle": "No permission.", "results": []}), status=3)

    def test_bad_files_are_named_and_the_rest_reported(self):
        folder = self.fleet(slowed(frozen("slow"), 0, 1, 0.5), {**frozen("future"), "schema": 2})
        self.save(FROZEN.read_text()[:999], "cut.json", folder)
        self.save("Notes", "notes.txt", folder)
        self.save("", ".hidden", folder)
        self.save("<!doctype html>", "fleet.html", folder)
        done = self.run_program("compare", folder, folder / "gone.json", status=2)
        self.assertEqual([line.split(": ")[1].split("/")[-1] for line in done.stderr.splitlines()],
                         ["cut.json", "future.json", "notes.txt", "gone.json"])
        self.assertIn("outlier: slow", done.stdout)

    def test_absent_hosts(self):
        folder = self.fleet(frozen("GPU9.example.org"), count=3)
        listed = self.save("\ufeff# rack 1\r\nN01\r\n\r\nn[02-04] # new\r\n")
        for hosts, absent in [("n[01-03],gpu9", []), ("n[01-02,05],x[8-9]a", ["n05", "x8a", "x9a"]), (listed, ["n04"]),
                              ("4", []), ("5", [None])]:
            report = self.report("compare", folder, "--expect-hosts", hosts, status=1 if absent else 0)
            self.assertEqual([finding.get("host") for finding in report["findings"]], absent)
        for hosts, cause in [("n[3-1]", "ranges"), ("n[1", "ranges"), ("no/such", "neither a file"),
                             ("n[1-999999999]", "limit"), (",", "no host")]:
            self.assertIn(cause, self.run_program("compare", folder, "--expect-hosts", hosts, status=2).stderr)

    def test_too_little_to_compare(self):
        self.assertIn("two files", self.run_program("compare", FROZEN, status=2).stderr)
        self.assertIn("no files", self.run_program("compare", self.folder(), status=2).stderr)


class Baseline(Case):
    def test_a_loss_that_every_limit_passes(self):
        before = self.save(self.report("--sizes", "4M", machine="radeon2"))
        self.assertEqual(found(self.report("check", "--baseline", before, machine="radeon2")), [])
        lossy = {"machine": "radeon2", "faults": ["slow:0-2:87"]}
        self.assertEqual(found(self.report("check", "--sizes", "4M", **lossy)), [])
        report = self.report("check", "--baseline", before, status=1, **lossy)
        self.assertEqual(found(report), [("regression", "fail", [0, 2])])
        self.assertTrue(cell(report, 0, 2)["remeasured"])
        # The usual check has no two-way copies between peers; the baseline's are added.
        added = cell(report, 1, 2, "two-way")
        # Two runs can differ by a tick of the simulated GPU's clock, 10 ns.
        self.assertAlmostEqual(2 * added["bytes"] / added["baseline_gb_s"], added["min_ns"], delta=11)

    def test_two_way_copies_are_compared_at_the_size_that_all_gave_them(self):
        before = self.report("check", "--gpus", "0", machine="radeon2")
        two_way = cell(before, 0, 1, "two-way")
        two_way.update(test="host-two-way", bytes=256 << 20, peak_gb_s=two_way["peak_gb_s"] / 0.87)
        report = self.report("check", "--gpus", "0", "--baseline", self.save(before), machine="radeon2", status=1)
        self.assertEqual(found(report), [("regression", "fail", [0, 1])])

    def test_a_baseline_that_cannot_serve_is_no_pass(self):
        self.assertIn("empty", self.run_program("check", "--baseline", self.save(""), status=2).stderr)
        done = self.run_program("check", "--quick", "--sizes", "4M", "--baseline", FROZEN, machine="radeon2", status=3)
        self.assertIn("No figure has its like", done.stdout)


if __name__ == "__main__":
    unittest.main()
