"""The daemon does no harm: it probes only what is idle, gives way, and remembers what hung."""
import json
import os
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from daemon_rig import DaemonCase, add_job, gpu_users
from harness import BUILD, PROGRAM, children, wait_until

PID_NAMESPACE = ("unshare", "--pid", "--fork", "--mount-proc")
NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")


def works(*words):
    return subprocess.run([*words, PROGRAM, "--help"], capture_output=True, check=False).returncode == 0


def states(metrics):
    return [labels["state"] for labels, _ in metrics.select("gpu_state")]


def probed(daemon):
    """The indices of the GPUs that have results."""
    latest = daemon.latest()
    gpus = {device["index"] for device in latest["machine"]["devices"] if device["kind"] == "gpu"}
    return gpus & {result[end] for result in latest["results"] for end in ("src", "dst")}


class Idleness(DaemonCase):
    def test_a_job_or_a_display_keeps_the_whole_hive_from_being_touched(self):
        ledger = self.home / "ledger.json"
        daemon = self.start(machine="mi210", faults=["busy:3", "display:8"], ledger=ledger)
        daemon.wait_for_line("not probed: .* is busy; .* drives a display")
        self.assertEqual(states(daemon.metrics()), ["busy"] * 4 + ["display"] * 4)
        self.assertEqual(daemon.stop(), 0)
        self.assertEqual(json.loads(ledger.read_text())["bytes_allocated"], 0)

    def test_graphics_load_is_use(self):
        daemon = self.start(machine="radeon2", interval=None, config="interval = 3650d")
        for load in daemon.sysfs().glob("bus/pci/devices/*/gpu_busy_percent"):
            load.write_text("60\n")
        daemon.reload("interval = 0.05")
        daemon.wait_for_line("not probed: .* and 1 more, as it or its hive is busy")
        self.assertEqual(daemon.metrics().total("probes_total"), 0)

    def test_no_probe_where_idleness_cannot_be_told_and_only_idle_time_is_stale(self):
        daemon = self.start(machine="radeon2", faults=["busy:1", "busy:2"])
        daemon.wait_for_line("is busy")
        time.sleep(1.1)
        self.assertEqual(daemon.metrics().total("gpu_unprobed_idle_seconds"), 0)
        kfd = daemon.sysfs() / "class/kfd/kfd"
        (kfd / "proc").rename(kfd / "hidden")
        for load in daemon.sysfs().glob("bus/pci/devices/*/gpu_busy_percent"):
            load.unlink()
        daemon.wait_for_line("cannot be told whether it is idle .*kfd/proc")
        metrics = daemon.wait_for("gpu_unprobed_idle_seconds")
        self.assertEqual((states(metrics), metrics.total("probes_total")), (["unknown"] * 2, 0))
        self.assertIn("cannot be told", daemon.latest()["notes"][-1]["text"])

    def test_no_probe_in_the_first_interval_after_boot(self):
        uptime_s = time.clock_gettime(time.CLOCK_BOOTTIME)
        daemon = self.start(machine="radeon2", interval=round(uptime_s + 1, 3))
        daemon.wait_for("probing")
        self.assertGreater(time.clock_gettime(time.CLOCK_BOOTTIME), uptime_s + 1)

    def test_nvidia(self):
        def show(text):
            (self.home / "next").write_text(text)
            (self.home / "next").rename(state)
        state = self.home / "nvml"
        show("1 500 0")
        (self.home / "libnvidia-ml.so.1").symlink_to(BUILD / "tests/cli/libfake-nvml.so")
        os.mkfifo(self.home / "libcuda.so.1")  # a worker waits there for ever
        daemon = self.start("--backend", "cuda", machine="apu",
                            env={"LD_LIBRARY_PATH": str(self.home), "FAKE_NVML": str(state)})
        for text, expected in [("1 500 0", "busy"), ("-1 0 0", "unknown"), ("0 500 0", "busy"), ("0 1 3", "exclusive"),
                               ("64 0 0", "busy")]:
            show(text)
            metrics = daemon.wait_for("gpu_state", gpu="0000:ab:00.0", state=expected)
            self.assertEqual(metrics.total("probes_total"), 0)
        if b"built without CUDA" in PROGRAM.read_bytes():
            self.skipTest("giving way needs the CUDA back end")
        show("0 0 0")
        wait_until(lambda: len(children(daemon.pid)) == 2, "a worker beside the one that asks NVML")
        show("0 500 0")  # all that NVML shows of a job outside our PID namespace
        daemon.wait_for("probes_total", outcome="gave-way")
        self.assertNotIn("nvidia-ml", Path(f"/proc/{daemon.pid}/maps").read_text())


class GivingWay(DaemonCase):
    """The first copy hangs, so the probe is surely under way; it must end by giving way, not by its deadline."""

    def start_probing(self, prefix=()):
        daemon = self.start(machine="radeon2", faults=["hang:0-1"], prefix=prefix, interval=1)
        daemon.wait_for_copy()
        return daemon

    def assert_gave_way(self, daemon):
        metrics = daemon.wait_for("probes_total")
        self.assertEqual(metrics.total("probes_total", outcome="gave-way"), 1, daemon.log)
        self.assertNotIn("quarantined", states(metrics))
        self.assertEqual(daemon.stored(), [])

    def test_to_a_job_that_has_only_opened_the_driver(self):
        daemon = self.start_probing()
        add_job(daemon, gpu=None)
        self.assert_gave_way(daemon)

    @unittest.skipUnless(works(*PID_NAMESPACE), "no PID namespace can be made")
    def test_to_a_job_outside_its_pid_namespace(self):
        daemon = self.start_probing(PID_NAMESPACE)
        job = add_job(daemon, gpu=1)
        self.assert_gave_way(daemon)
        self.assertEqual(states(daemon.metrics()), ["busy", "idle"])
        shutil.rmtree(job)

    def meet_command(self, prefix):
        daemon = self.start_probing()
        subprocess.run(["chmod", "-R", "a+rwX", daemon.sysfs().parent], check=True)
        words = [*prefix, PROGRAM, "--backend", "host", "--sizes", "4K"]  # the driver never hears of it
        done = subprocess.run(words, env=daemon.environment(), capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_gave_way(daemon)
        daemon.wait_for_line("a rocm-bw command is measuring")

    def test_to_a_command(self):
        self.meet_command(())

    @unittest.skipUnless(works(*PID_NAMESPACE, *NOBODY), "no other user can run the program in a PID namespace")
    def test_to_another_users_command_in_a_pid_namespace(self):
        self.meet_command((*PID_NAMESPACE, *NOBODY))

    def test_check_does_not_take_the_probe_for_a_job(self):
        daemon = self.start(machine="apu", interval=1)
        daemon.wait_for_copy()
        done = self.run_program("check", "--quick", "--sizes", "1M", "--json", env=daemon.environment())
        self.assertNotIn("busy", [finding["kind"] for finding in json.loads(done.stdout)["findings"]])

    def test_a_stop_ends_the_worker_and_is_no_quarantine(self):
        daemon = self.start_probing()
        worker, = gpu_users(daemon)
        self.assertEqual(daemon.stop(), 0)
        self.assertFalse(Path("/proc", worker.name).exists())
        self.assertEqual(self.history()["findings"], [])


class Quarantine(DaemonCase):
    def test_a_probe_that_never_finished_quarantines_its_hive_until_cleared(self):
        daemon = self.start(machine="mi210", faults=["hang:0-2"])
        daemon.wait_for_copy()
        self.assertEqual(self.history()["findings"], [], "a probe under way is no quarantine")
        daemon.stop(signal.SIGKILL)
        finding, = self.history()["findings"]
        self.assertEqual((finding["kind"], finding["severity"]), ("hang", "fail"))

        addresses = finding["remedy"].split()[-1]
        first = addresses.split(",")[0]
        daemon = self.start(machine="mi210", faults=["busy:6"])
        daemon.wait_for_line("in quarantine")
        self.assertEqual(states(daemon.metrics()), ["quarantined"] * 4 + ["busy"] * 4)
        self.assertCountEqual(daemon.latest()["findings"][0]["devices"], [2, 3, 4, 5])

        self.run_program("history", "--db", self.db, "--clear-quarantine", "--gpus", "0000:99:00.0", status=2)
        done = self.run_program("history", "--db", self.db, "--clear-quarantine", "--gpus", first)
        self.assertIn("of 1 GPU.", done.stdout)
        wait_until(lambda: len(daemon.latest()["findings"][0]["devices"]) == 3, "the daemon to notice")
        self.assertEqual(daemon.metrics().total("probes_total"), 0, "the rest of its hive is still in quarantine")
        self.run_program("history", "--db", self.db, "--clear-quarantine")
        daemon.wait_for("probes_total", outcome="finished")
        self.assertEqual(probed(daemon), {2, 3, 4, 5})

    def test_a_memory_fault_quarantines_only_its_own_gpu(self):
        daemon = self.start(machine="radeon2", faults=["vmfault:0-1"])
        daemon.wait_for("probes_total")
        self.assertEqual(states(daemon.wait_for("gpu_state", state="quarantined")), ["quarantined", "idle"])
        self.assertEqual(daemon.metrics().total("finding", kind="memory-fault"), 1)

    def test_no_gpu_is_probed_while_the_intent_cannot_be_stored(self):
        daemon = self.start(machine="radeon2", interval=None, config="interval = 3650d")
        daemon.fill_disk()
        daemon.reload("interval = 0.05")
        daemon.wait_for_line("cannot be stored first")
        time.sleep(0.2)
        self.assertNotIn("kept again", daemon.log)
        metrics = daemon.metrics()
        self.assertEqual((metrics.total("history_failing"), metrics.total("probes_total")), (1, 0))


class Missing(DaemonCase):
    def test_a_gpu_that_was_seen_and_is_gone(self):
        daemon = self.start(machine="radeon2", faults=["busy:1", "busy:2"])
        daemon.wait_for_line("not probed")
        sysfs = daemon.sysfs()
        address = daemon.latest()["machine"]["devices"][2]["bdf"]
        self.assertEqual(daemon.metrics().total("finding", kind="missing-gpu"), 0)
        shutil.rmtree(sysfs / "class/drm")
        os.unlink(sysfs / "bus/pci/devices" / address)
        (sysfs / "class/kfd/kfd/topology/nodes/2").rename(sysfs / "gone")
        metrics = daemon.wait_for("finding", kind="missing-gpu", severity="fail")
        self.assertEqual(metrics.total("gpus", witness="driver"), 1)
        self.assertIn(address, daemon.latest()["findings"][0]["message"])
        self.run_program("history", "--db", self.db, "--forget", address)
        wait_until(lambda: not daemon.metrics().total("finding", kind="missing-gpu"), "the GPU to be forgotten")

    @unittest.skipIf(any(Path("/dev").glob("kfd")) or any(Path("/dev").glob("nvidia*")), "this machine has a GPU")
    def test_host_memory_does_not_stand_in_for_gpus_that_are_gone(self):
        daemon = self.start(machine="radeon2", faults=["busy:1", "busy:2"])
        daemon.wait_for_line("not probed")
        daemon.stop()
        daemon = self.start()
        daemon.wait_for_line("the driver shows no GPU")
        self.assertEqual([finding["kind"] for finding in daemon.latest()["findings"]], ["missing-gpu"] * 2)
        daemon.stop()
        daemon = self.start(db=self.home / "fresh.db")
        daemon.wait_for("bandwidth_bytes_per_second", link="memory")


if __name__ == "__main__":
    unittest.main()
