import os
import signal

from distributed import Client, LocalCluster

from tests.kit import Edge, make_card, wait_for


def test_a_cluster_that_loses_a_worker_gives_a_local_runs_results(survey, demo, tmp_path):
    remote = Edge(tmp_path / "remote")
    remote("enroll", demo / "known-seals")
    card = make_card(tmp_path / "Kivi", 30, minutes=190)
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))
        running = remote.start(
            "run", demo / "Demo-bay", card, "--scheduler", cluster.scheduler_address
        )
        wait_for(lambda: remote.count("photos WHERE status = 'done'") > 4)
        assert remote.count("photos WHERE status = 'done'") < 46
        os.kill(victim, signal.SIGKILL)
        assert running.wait(120) == 0
    survey("run", card)
    assert remote.results() == survey.results()
