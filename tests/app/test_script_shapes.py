"""What an iteration is in each shape of training loop. Each loop's loss counts its own iterations."""

import pytest

from support.scripts import LOOP, command, line_of, losses_of, remarks_of, run_script, write

COUNTED = [1, 2, 3, 4, 5, 6]


def assert_no_time_counts_twice(timed):
    """A sleep that one phase holds is then in no other, however busy the machine is."""
    assert [sum(parts) for parts in zip(*timed["phases"].values(), strict=True)] == pytest.approx(timed["ms"])


def test_one_step_is_an_iteration_and_the_script_never_reaches_its_end(gfnprof):
    script = write(gfnprof, "for index in range(50):\n    learn(index)\nopen('model.pt', 'w')")
    run = run_script(gfnprof)
    assert (run["status"], run["reason"], losses_of(run)) == ("completed", None, COUNTED)
    assert (run["config"]["backend"], run["config"]["device"], run["parameters"]) == ("script", "cpu", 49)
    assert run["iteration_rule"].endswith(f"the next: SGD at train.py:{line_of(script, 'optimizer.step()')}.")
    assert not (gfnprof.home / "model.pt").exists()


def test_two_optimisers_make_one_iteration(gfnprof):
    body = """
    critic = torch.optim.Adam([torch.zeros(3, requires_grad=True)])
    for index in itertools.count():
        learn(index)
        critic.step()
    """
    write(gfnprof, body)
    run = run_script(gfnprof)
    assert (losses_of(run), run["parameters"]) == (COUNTED, 52)
    assert "a cycle of 2 optimiser steps: SGD at" in run["iteration_rule"]


def test_a_critic_that_steps_five_times_is_inside_the_iteration(gfnprof):
    body = """
    critic = torch.optim.Adam([torch.zeros(3, requires_grad=True)])
    for index in itertools.count():
        for _ in range(5):
            critic.step()
        learn(index)
    """
    write(gfnprof, body)
    run = run_script(gfnprof)
    assert losses_of(run) == COUNTED
    assert "6 optimiser steps: 5 × Adam at" in run["iteration_rule"]


def test_one_optimiser_at_two_places_is_a_cycle_unless_a_flag_says_otherwise(gfnprof):
    write(gfnprof, "for index in itertools.count():\n    learn(index)\n    learn(100)")
    assert losses_of(run_script(gfnprof)) == [100 + index for index in COUNTED]
    assert losses_of(run_script(gfnprof, "--steps-per-iteration 1")) == [100, 1, 100, 2, 100, 3]


@pytest.mark.parametrize("inner_first", [False, True])
def test_an_inner_loop_of_one_optimiser_is_inside_the_iteration_and_a_longer_one_is_warned_of(gfnprof, inner_first):
    parts = ["learn(100)", "for _ in range(int(sys.argv[1])): learn(1)"][:: -1 if inner_first else 1]
    write(gfnprof, "\n    ".join(["while True:", *parts]))
    runs = gfnprof.runs(command("--param k=2,4,10", "train.py {k}", warmup=30))
    assert [run["timed"]["loss"] for run in runs] == [[102] * 4, [104] * 4, [110] * 4]
    assert [run["iteration_steps"] for run in runs] == [3, 5, 11]
    assert "a cycle of 11 optimiser steps" in runs[2]["iteration_rule"]
    out, errors = gfnprof.call(f"compare {runs[0]['id']} {runs[1]['id']}")
    assert "not the same in both: it has 5 optimiser steps against 3" in out + errors


def test_accumulated_gradients_count_from_step_to_step(gfnprof):
    body = """
    for index in itertools.count():
        for _ in range(4):
            loss_of(index / 4).backward()
        optimizer.step()
    """
    write(gfnprof, body)
    assert losses_of(run_script(gfnprof)) == COUNTED


def test_a_step_that_is_skipped_for_its_loss_lengthens_the_next(gfnprof):
    body = """
    for index in itertools.count():
        if index == 4:
            time.sleep(0.3)
            continue
        learn(index)
    """
    write(gfnprof, body)
    run = run_script(gfnprof)
    assert losses_of(run) == [1, 2, 3, 5, 6, 7]
    assert run["timed"]["ms"][1] >= 300


def test_a_scaled_loss_is_recorded_unscaled_and_a_skipped_step_fails_nothing(gfnprof):
    body = """
    scaler = torch.amp.GradScaler("cpu")
    for index in itertools.count():
        optimizer.zero_grad()
        scaler.scale(loss_of(index) * (float("inf") if index == 4 else 1)).backward()
        scaler.step(optimizer)
        scaler.update()
    """
    write(gfnprof, body)
    assert losses_of(run_script(gfnprof)) == [1, 2, 3, None, 6, 7]


def test_pre_training_is_told_from_the_real_loop(gfnprof):
    body = """
    for index in range(10):
        learn(-index)
    other = torch.optim.Adam(model.parameters())
    for index in itertools.count(100):
        learn(index, other)
    """
    write(gfnprof, body)
    run = run_script(gfnprof, timed=20)
    assert losses_of(run) == [*range(-1, -10, -1), *range(100, 113)]
    (remark,) = run["remarks"]
    assert remark["warning"]
    assert "The pattern changed after iteration 9, from SGD" in remark["text"]
    assert "set --warmup-iters above 9" in remark["text"]
    run = run_script(gfnprof, warmup=10)
    assert (run["timed"]["loss"], "the next: Adam at" in run["iteration_rule"]) == ([101, 102, 103, 104], True)


def test_an_optimiser_that_waits_for_a_later_part_is_named(gfnprof):
    write(gfnprof, "later = torch.optim.Adam(model.parameters())" + LOOP)
    run = run_script(gfnprof)
    assert (losses_of(run), "an optimiser (Adam) that had not stepped" in remarks_of(run)) == (COUNTED, True)


def test_every_gpu_in_use_is_waited_for_and_no_other(gfnprof):
    body = """
    queued = {1: 0}
    def synchronize(device=0):
        time.sleep(queued[device])
        queued[device] = 0
    vars(torch.cuda).update(is_initialized=lambda: True, device_count=lambda: 3, synchronize=synchronize)
    torch._C._cuda_hasPrimaryContext = queued.__contains__
    torch.cuda.get_device_name = lambda: "a mock"
    model[0].weight.register_hook(lambda _: queued.update({1: 0.05}))
    """
    write(gfnprof, body + LOOP.replace("\n", "\n    "))
    assert min(run_script(gfnprof)["timed"]["phases"]["backward"]) >= 50


BY_HAND = """
def update(index):
    loss_of(index).backward()
for index in itertools.count():
    update(index)
"""


def test_a_script_without_steps_fails_and_names_the_flag(gfnprof):
    write(gfnprof, BY_HAND.replace("def update", "del optimizer, learn\ndef update"))
    reason = run_script(gfnprof, status=1)["reason"]
    assert "called backward 200 times, with no optimiser" in reason
    assert "--iteration-end" in reason
    write(gfnprof, "print('no torch here')", prelude="")
    assert "--iteration-end" in run_script(gfnprof, status=1)["reason"]


def test_iteration_end_names_a_function_of_the_script_or_a_method_of_a_module(gfnprof):
    write(gfnprof, BY_HAND)
    assert losses_of(run_script(gfnprof, "--iteration-end train:update")) == COUNTED
    assert "train has no function updat" in run_script(gfnprof, "--iteration-end train:updat", status=1)["reason"]

    write(gfnprof, "import time\nclass Agent:\n    def act(self): time.sleep(0.02)", "agents.py", prelude="")
    write(gfnprof, "from agents import Agent\nwhile True: Agent().act()", prelude="")
    run = run_script(gfnprof, "--iteration-end agents:Agent.act")
    assert (len(run["timed"]["ms"]), min(run["timed"]["ms"]) >= 20) == (4, True)
    assert run["iteration_rule"] == "An iteration is one call of agents:Agent.act, from return to return."


def test_a_script_with_its_own_marks_is_recorded_once(gfnprof):
    body = """
    import gfnprof
    with gfnprof.Run("mine", warmup=100) as run:
        for index in itertools.count(1):
            with run.iteration():
                with run.phase("both"):
                    learn(0)
                    learn(0)
                run.log(loss=index, transitions=7)
    """
    write(gfnprof, body)
    run = run_script(gfnprof)
    assert (losses_of(run), run["timed"]["transitions"]) == (COUNTED, [7] * 4)
    assert "both" in run["timed"]["phases"]
    assert [each["id"] for each in gfnprof.runs("list")] == [run["id"]]


def test_a_script_that_ends_first_keeps_what_it_made(gfnprof):
    write(gfnprof, "for index in range(6):\n    learn(index)")
    run = run_script(gfnprof, timed=100)
    assert (run["status"], losses_of(run), run["config"]["n_iterations"]) == ("completed", [1, 2, 3, 4, 5], 3)
    assert run["reason"] == "the script ended after 3 of 100 timed iterations"
    assert "Lower --warmup-iters" in run_script(gfnprof, warmup=50, status=1)["reason"]


def test_phases_hold_their_own_time_and_add_up(gfnprof):
    body = """
    class Slow(torch.utils.data.Dataset):
        def __len__(self): return 1000
        def __getitem__(self, index):
            time.sleep(0.01)
            return index
    class SlowSGD(torch.optim.SGD):
        def step(self):
            time.sleep(0.03)
            super().step()
    model[0].weight.register_hook(lambda _: time.sleep(0.02))
    optimizer = SlowSGD(model.parameters(), lr=0.01)
    for (index,) in torch.utils.data.DataLoader(Slow()):
        time.sleep(0.04)
        learn(index, optimizer)
    """
    write(gfnprof, body)
    timed = run_script(gfnprof)["timed"]
    planted = {"data": 10, "backward": 20, "optimizer": 30, "other": 40}
    assert {name: min(times) // 10 * 10 for name, times in timed["phases"].items()} == planted
    assert [sum(parts) for parts in zip(*timed["phases"].values(), strict=True)] == pytest.approx(timed["ms"], 1e-4)


def test_torchgfn_has_its_own_phases_and_transitions(gfnprof):
    body = """
    from gfn.estimators import DiscretePolicyEstimator
    from gfn.gflownet import TBGFlowNet
    from gfn.gym import HyperGrid
    from gfn.preprocessors import KHotPreprocessor
    from gfn.utils.modules import MLP

    class SlowGrid(HyperGrid):
        def log_reward(self, states):
            time.sleep(0.05)
            return super().log_reward(states)

    env = SlowGrid(ndim=2, height=8, validate_modes=False)
    coder = KHotPreprocessor(8, 2)
    policies = [DiscretePolicyEstimator(MLP(16, 3 - back), 3, coder, is_backward=bool(back)) for back in (0, 1)]
    gflownet = TBGFlowNet(*policies)
    optimizer = torch.optim.Adam(gflownet.parameters())
    while True:
        trajectories = gflownet.sample_trajectories(env, n=4)
        loss = gflownet.loss(env, trajectories, recalculate_all_logprobs=True)
        with open("truth", "a") as file:
            print(loss.item(), int((~trajectories.actions.is_dummy).sum()), file=file)
        loss.backward()
        optimizer.step()
    """
    write(gfnprof, body)
    timed = run_script(gfnprof)["timed"]
    truth = [line.split() for line in (gfnprof.home / "truth").read_text().splitlines()][3:7]
    assert timed["loss"] == pytest.approx([float(loss) for loss, _ in truth], 1e-5)
    assert timed["transitions"] == [int(count) for _, count in truth]
    assert list(timed["phases"]) == ["sample", "reward", "loss", "data", "backward", "optimizer", "other"]
    assert min(timed["phases"]["reward"]) >= 50
    assert min(timed["phases"]["sample"] + timed["phases"]["loss"]) > 0
    assert_no_time_counts_twice(timed)


def test_lightning_computes_its_loss_outside_the_optimiser_phase(gfnprof):
    body = """
    import pytorch_lightning as lightning
    class Task(lightning.LightningModule):
        def training_step(self, batch):
            time.sleep(0.05)
            return loss_of(batch[0])
        def configure_optimizers(self):
            return optimizer
    lightning.Trainer(max_epochs=1).fit(Task(), torch.utils.data.DataLoader(range(100)))
    """
    write(gfnprof, body)
    run = run_script(gfnprof)
    assert (losses_of(run), remarks_of(run)) == (COUNTED, "")
    assert min(run["timed"]["phases"]["other"]) >= 50
    assert_no_time_counts_twice(run["timed"])
    assert not list(gfnprof.home.glob("**/*.ckpt"))


def test_a_loop_on_another_thread_is_followed(gfnprof):
    body = "import threading\ndef main():" + LOOP.replace("\n", "\n    ")
    write(gfnprof, body + "\nthread = threading.Thread(target=main)\nthread.start()\nthread.join()")
    assert losses_of(run_script(gfnprof)) == COUNTED
