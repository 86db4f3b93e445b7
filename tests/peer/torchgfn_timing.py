"""Times torchgfn's eager training on a gfnprof case."""

import time

import torch

from peer.workloads import Config, build_gflownet, build_workload


def time_torchgfn(config: Config) -> dict[str, list[float]]:
    """The `ms` and `transitions` of each timed iteration."""
    torch.set_num_threads(config["threads"])
    torch.manual_seed(config["seed"])
    workload = build_workload(config)
    model = build_gflownet(config, workload)
    groups: dict[str, list[torch.Tensor]] = {}
    for name, parameter in model.named_parameters():
        rate = {"logZ": "lr_logz", "logF": "lr_logf"}.get(name.split(".")[0], "lr")
        groups.setdefault(rate, []).append(parameter)
    optimizer = torch.optim.Adam([{"params": members, "lr": config[rate]} for rate, members in groups.items()])

    timed: dict[str, list[float]] = {"ms": [], "transitions": []}
    for index in range(config["warmup_iters"] + config["n_iterations"]):
        start = time.perf_counter()
        batch = model.sample_trajectories(
            workload.env, config["batch_size"], save_logprobs=workload.keeps_log_probs, **workload.policy_options
        )
        samples = model.to_training_samples(batch)
        optimizer.zero_grad()
        loss = model.loss(workload.env, samples, recalculate_all_logprobs=not workload.keeps_log_probs)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), config["grad_clip"])
        optimizer.step()
        loss.item()
        elapsed = time.perf_counter() - start
        if index >= config["warmup_iters"]:
            timed["ms"].append(1000 * elapsed)
            timed["transitions"].append(float(batch.terminating_idx.sum()))
    return timed
